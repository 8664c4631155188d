"""Committees that rank sentences and single items."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

from kentropy.committee.conll import format_documents
from kentropy.committee.corpus import Document
from kentropy.committee.synthetic import generate_corpus
from kentropy.kernels.texts import SentenceEmbedding

A, B = np.random.default_rng(0).dirichlet([1, 1], (2, 6))
JSD = jensenshannon(A, B, base=2, axis=1) ** 2


def scores_by(result, *keys):
    return {tuple(record[key] for key in keys): float(record["jsd"]) for record in result.records}


@pytest.fixture
def posts(command):
    documents = generate_corpus(12)
    Path("done.conll").write_text(format_documents(documents[:10]))
    sentences = ["Ann met Bob", "it rained", "we left Rome at noon", documents[0].sentences()[0].text]
    Path("pool.conll").write_text("\n\n".join("\n".join(text.split()) for text in sentences))
    return "committee pool.conll --labelled done.conll --members 2"


def test_a_file_of_posts_is_ranked_by_sentence_and_a_sentence_is_the_mean_of_its_tokens(command, posts):
    result = command(posts)
    assert "Ranked 4 sentences" in result.err and "1 sentence(s) of the pool are already" in result.err
    sentences, tokens = (
        scores_by(result, "sentence", "line"),
        pd.DataFrame(command(f"{posts} --unit item").records),
    )
    assert sorted(sentences) == [("1", "1"), ("2", "5"), ("3", "8"), ("4", "14")]
    assert sentences["4", "14"] == 0 < sorted(sentences.values())[1]
    means = tokens.jsd.astype(float).groupby(tokens.sentence).mean()
    assert means.tolist() == pytest.approx([sentences[key] for key in sorted(sentences)])
    assert dict(zip(tokens.token, tokens.line, strict=True))["Rome"] == "10"
    assert len(command(f"{posts} --unit document").records) == 1
    assert len(command(f"{posts} -n 2 --diverse").records) == 2


def test_word_vectors_settle_an_unseen_word_that_nothing_else_describes(command, monkeypatch):
    def embed(_, words):
        return np.array([[1.0, 0.0] if word.startswith("p") else [0.0, 1.0] for word in words])

    monkeypatch.setattr(SentenceEmbedding, "embed", embed)
    pairs = [
        ("p", "B-PER") if person else ("q", "O") for person in np.random.default_rng(0).random(300) < 0.4
    ]
    done = [Document("", [f"{letter}{row}zzz"], [label]) for row, (letter, label) in enumerate(pairs)]
    Path("done.conll").write_text(format_documents(done))
    Path("pool.conll").write_text("p777zzz\n\nq777zzz\n")
    line = "committee pool.conll --labelled done.conll --criterion jsd"
    without, given = (scores_by(command(line + more), "sentence") for more in ("", " --word-vectors"))
    assert len(set(without.values())) == 1 and max(given.values()) < min(without.values()) / 10


@pytest.mark.parametrize("columns", [None, ["cat", "dog"]])
@pytest.mark.parametrize(
    "style", [{}, {"index": False}, {"index": False, "header": False}, {"index_label": "id"}]
)
def test_plain_predict_proba_tables_are_ranked_by_item(command, columns, style):
    pd.DataFrame(A, columns=columns).to_csv("a.csv", **style)
    # With an index, rows are matched by it.
    pd.DataFrame(B, columns=columns).iloc[:: 1 if "index" in style else -1].to_csv("b.csv", **style)
    result = command("committee --probabilities a.csv b.csv")
    assert [int(record["item"]) for record in result.records] == np.argsort(-JSD).tolist()
    assert list(scores_by(result, "item").values()) == pytest.approx(sorted(JSD)[::-1])


def test_arrays_of_one_member_each_or_of_all_are_ranked_by_item(command):
    for name, array in {"a": A, "b": B, "both": [A, B], "short": B[1:]}.items():
        np.save(name, array)
    for files in "a.npy b.npy", "both.npy":
        found = scores_by(command(f"committee --probabilities {files}"), "item")
        assert found == pytest.approx({(str(item),): score for item, score in enumerate(JSD)})
    assert "has shape (5, 2)" in command("committee --probabilities a.npy short.npy").err


def test_a_table_is_ranked_by_the_unit_that_is_asked_for(command):
    for name, member in ("a.csv", A), ("b.csv", B):
        frame = pd.DataFrame(member, columns=["O", "X"]).assign(
            document=list("uuuuvv"), sentence=list("112211")
        )
        frame.to_csv(name, index=False)
        frame[["O", "X"]].to_csv(f"plain_{name}", index=False)
    line = "committee --probabilities a.csv b.csv"
    assert scores_by(command(line), "document") == pytest.approx(
        {("u",): JSD[:4].mean(), ("v",): JSD[4:].mean()}
    )
    expected = dict(zip([("u", "1"), ("u", "2"), ("v", "1")], JSD.reshape(3, 2).mean(axis=1), strict=True))
    assert scores_by(command(f"{line} --unit sentence"), "document", "sentence") == pytest.approx(expected)
    assert scores_by(command(f"{line} --unit item"), "document", "item")["v", "1"] == pytest.approx(JSD[5])
    assert (
        "no column called sentence"
        in command("committee --probabilities plain_a.csv plain_b.csv --unit sentence").err
    )


@pytest.mark.parametrize("heading", ["CAT,dog", "0,1"])
def test_labels_that_are_spelt_differently_do_not_pass_for_disagreement(command, heading):
    Path("a.csv").write_text("cat,dog\n0.2,0.8\n")
    Path("b.csv").write_text(f"{heading}\n0.2,0.8\n")
    result = command("committee --probabilities a.csv b.csv")
    assert result.status == 2 and "the same heading in every file" in result.err


def test_a_first_row_of_certainty_is_not_a_header(command):
    Path("a.csv").write_text("1,0\n0.5,0.5\n")
    Path("b.csv").write_text("1,0\n0.4,0.6\n")
    assert [record["item"] for record in command("committee --probabilities a.csv b.csv").records] == [
        "1",
        "0",
    ]
