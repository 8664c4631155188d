import csv
import io
from pathlib import Path

import numpy as np
import pytest

from kentropy.cli.main import main
from kentropy.committee.conll import format_documents
from kentropy.committee.synthetic import generate_corpus

LITBANK = Path(__file__).parents[3] / "shared" / "data" / "litbank"
# By hand: "calm" has JSD 0, "mixed" the mean of 0.5 and 0, and "split" 1.
TABLE = """\
member,document,token,O,B-PER,B-LOC
a,calm,it,1,0,0
a,mixed,Lee,0.5,0.5,0
a,mixed,ran,1,0,0
a,split,Paris,0,1,0
b,split,Paris,0,0,1
b,mixed,ran,1,0,0
b,mixed,Lee,0,0.5,0.5
b,calm,it,1,0,0
"""
EXPECTED = [("split", 1), ("mixed", 0.25), ("calm", 0)]


@pytest.fixture
def committee(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main(["committee", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.err if status else list(csv.DictReader(io.StringIO(printed.out)))

    return run


def save(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def ranked(rows):
    return [(row["document"], round(float(row["jsd"]), 12)) for row in rows]


@pytest.mark.parametrize(
    "text", [TABLE, TABLE.replace(",", ";").replace(".", ","), TABLE.replace("0.5", "0.499")]
)
def test_a_table_of_probabilities(committee, text):
    assert ranked(committee("--probabilities", save("p.csv", text))) == EXPECTED


def test_one_file_a_member_with_different_labels(committee):
    first = save("a.csv", "document,B-PER,O\ncalm,0,1\nmixed,0.5,0.5\nmixed,0,1\nsplit,1,0\n")
    second = save("b.csv", "document,O,B-LOC,B-PER\nsplit,0,1,0\ncalm,1,0,0\nmixed,0,0.5,0.5\nmixed,1,0,0\n")
    assert ranked(committee("--probabilities", first, second)) == EXPECTED


def test_a_label_that_a_member_never_saw_may_be_blank(committee):
    text = "member,document,O,B-PER,B-LOC\na,x,0.5,0.5,\nb,x,0.5,,0.5\n"
    assert ranked(committee("--probabilities", save("p.csv", text))) == [("x", 0.5)]


def test_arrays(committee):
    np.savez("p.npz", calm=[[[0.6, 0.4]], [[0.9, 0.1]]], split=[[[0.6, 0.4]], [[0.4, 0.6]]])
    rows = committee("--probabilities", "p.npz", "--criterion", "vote-entropy")
    assert [(row["document"], float(row["vote_entropy"])) for row in rows] == [("split", 1), ("calm", 0)]
    np.save("bad.npy", [[[1, 0]], [[2, -1]]])
    assert "bad.npy: member 1, token 0" in committee("--probabilities", "bad.npy", status=2)


def test_names_never_become_formulas(committee):
    rows = committee("--probabilities", save("p.csv", TABLE.replace("split", "=1+1")), "-n", 1)
    assert [row["document"] for row in rows] == ["'=1+1"]


def test_a_diverse_batch_skips_a_copy(committee):
    path = save("p.csv", TABLE + "a,copy,Paris,0,1,0\nb,copy,Paris,0,0,1\n")
    assert ranked(committee("--probabilities", path, "-n", 2)) == [("split", 1), ("copy", 1)]
    assert ranked(committee("--probabilities", path, "-n", 2, "--diverse")) == EXPECTED[:2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "0,0.5,0.5",
            "0,-0.5,1.5",
            "member 'b', document 'mixed', token 'Lee'): the probability of label 'B-PER' is neg",
        ),
        ("0,0.5,0.5", "NaN,0.5,0.5", "token 'Lee'): the probability of label 'O' is NaN"),
        ("0,0.5,0.5", "0,0.5,0.4", "token 'Lee'): the probabilities sum to 0.9,"),
        ("b,calm,it,1,0,0\n", "", "token 'it'): member 'b' has no row"),
        ("b,calm,it,1,0,0\n", "b,calm,it,1,0,0\n" * 2, "token 'it'): member 'a' has no row"),
        ("\nb,", "\na,", "has one member"),
        ("document", "name", "is a label, and 'calm' in column 'name'"),
        ("token", "gold", "is a label"),
        ("B-LOC", "B-PER", "more than one column for 'B-PER'"),
    ],
)
def test_faults_in_probabilities_are_named(committee, old, new, message):
    assert message in committee("--probabilities", save("p.csv", TABLE.replace(old, new)), status=2)


def test_the_input_is_never_overwritten(committee):
    assert "overwrite" in committee("--probabilities", save("p.csv", TABLE), "-o", "p.csv", status=2)
    assert Path("p.csv").read_text() == TABLE


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("", "give POOL"), ("x --labelled y", "no such file"), ("--probabilities p.csv --diverse", "with -n")],
)
def test_bad_arguments(committee, arguments, message):
    assert message in committee(*arguments.split(), status=2)


def test_a_folder_and_one_file_give_the_same_ranking(committee):
    documents = generate_corpus(20)
    names = [save(f"pool/{at:02}.conll", format_documents([own])) for at, own in enumerate(documents)]
    save("all.conll", format_documents(documents))
    by_file, joined = (
        committee(pool, "--members", 2, "--labelled", *names[:5]) for pool in ("pool", "all.conll")
    )
    assert sorted(row["document"] for row in by_file) == names[5:]
    assert ranked(by_file) == [(names[int(name.split("#")[1]) - 1], score) for name, score in ranked(joined)]


@pytest.mark.skipif(not LITBANK.is_dir(), reason="LitBank is not here")
def test_ninety_litbank_documents_from_ten(committee):
    files = sorted(LITBANK.iterdir())
    rows = committee(LITBANK, "--labelled", *files[:10])
    scores = [float(row["jsd"]) for row in rows]
    assert sorted(Path(row["document"]) for row in rows) == files[10:]
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] < scores[0] < np.log2(5)


def test_a_label_cannot_send_control_codes_to_the_terminal(committee, capsys):
    done = save("done.tsv", "Lee\t\x1b[2JPER\nran\tO\n" * 5)
    assert main(["committee", save("pool.tsv", "Kim\nran\n"), "--labelled", done]) == 0
    assert "\x1b" not in capsys.readouterr().err
