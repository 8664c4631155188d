import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kentropy.committee.conll import read_labelled, read_unlabelled

CLEAN = 'Zoë\tB-PER\nsaid\tO\n"\tO\n\n#\tO\n#tag\tO\nOslo\tB-LOC\n'
TOKENS = ["Zoë", "said", '"', "#", "#tag", "Oslo"]
LABELS = ["B-PER", "O", "O", "O", "O", "B-LOC"]


@pytest.fixture
def save(tmp_path):
    def write(content, name="a.conll"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def edit_lines(template):
    lines = [line.split("\t") for line in CLEAN.splitlines()]
    return "\n".join(template.format(*cells, n=n) if cells[0] else "" for n, cells in enumerate(lines, 1))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("ë", "e\u0308"),
        "\n\n" + CLEAN.replace("\n\n", "\n \t\n\n") + "\n\n",
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", " ", 1),
        CLEAN.replace('"', '""""'),
        "# text = Zoë said O\n# a note\n" + CLEAN,
        "-DOCSTART- -X- -X- O\n\n" + edit_lines("{} NNP B-NP {}"),
        edit_lines("{}\t{}\tB-ORG\tO\t"),
        edit_lines("{n}\t{}\t{}\tO"),
    ],
)
def test_ways_of_saving_give_the_same_document(save, content):
    (document,), _ = read_labelled([save(content)])
    assert (document.tokens, document.labels, document.sentence_starts) == (TOKENS, LABELS, [0, 3])
    assert read_unlabelled([save(content)])[0].tokens == TOKENS


WORDS = st.text(
    st.characters(categories=["L", "N", "P", "S"], exclude_characters='",;|'), min_size=1, max_size=5
)
SENTENCES = st.lists(st.tuples(WORDS, st.sampled_from(["O", "B-X", "I-X"])), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(SENTENCES, min_size=1, max_size=3), min_size=1, max_size=3), st.sampled_from(" \t"))
def test_what_is_written_is_read_back(tmp_path_factory, documents, separator):
    path = tmp_path_factory.getbasetemp() / "round-trip.conll"
    bodies = ["\n\n".join("\n".join(map(separator.join, own)) for own in document) for document in documents]
    path.write_text("".join(f"-DOCSTART-\n{body}\n" for body in bodies), encoding="utf-8")
    read = [list(zip(own.tokens, own.labels, strict=True)) for own in read_labelled([path])[0]]
    assert read == [[pair for sentence in document for pair in sentence] for document in documents]


def test_documents_in_one_file_are_numbered_and_located(save):
    path = save("a O\n-DOCSTART- O\n\nb O\n-DOCSTART- O\n-DOCSTART- O\nc O\n")
    found = [(document.name, document.line) for document in read_unlabelled([path])]
    assert found == [(f"{path}#1", 1), (f"{path}#2", 4), (f"{path}#3", 7)]


def test_conll_u_with_a_chosen_column(save):
    rest = "\t_" * 6
    path = save(f"# newdoc id = x\n1-2\tdel\t_\t_{rest}\n1\tde\tde\tADP{rest}\n2\tel\tel\tDET{rest}\n")
    (document,), _ = read_labelled([path], label_column=4)
    assert (document.tokens, document.labels) == (["de", "el"], ["ADP", "DET"])
    with pytest.raises(ValueError, match="choose the label column"):
        read_labelled([path])


def test_a_folder_gives_each_document_once_without_its_clutter(save, tmp_path):
    for name in ("b.tsv", "a.tsv", ".DS_Store", "README.md", "a.tsv~"):
        save(CLEAN, name)
    assert [own.name[-5:] for own in read_unlabelled([tmp_path, tmp_path / "a.tsv"])] == ["a.tsv", "b.tsv"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no tokens"),
        ("a\nb\n", "no labels"),
        ("a\tO\nb\nc\tB-X\n", "line 2: 'b' has no label"),
        ("a\tO\tO\nb\t0\tO\nc\tB-X\tO\n", "line 2: '0' in column 2 is not an entity tag"),
        ("a O\nNew York B-X\nc O\n", "line 2: .* has 3 columns"),
        ("It was a dark and stormy night.\n", "one token on each line"),
        ("token\tlabel\na\tO\n", "line 1: remove the heading"),
        ("O a\n" * 9, "column 1 holds no words"),
        ("a,O\nb,B-X\n", "tabs or spaces"),
        ("a O\nZoë O\n".encode("cp1252"), "line 2: .*UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("a O\n".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(ValueError, match=f"a.conll.*{message}"):
        read_labelled([save(content)])


def test_a_column_of_mostly_blank_tokens_is_refused(tmp_path):
    (tmp_path / "blank.tsv").write_text("Lee\tB-PER\n\tO\n\tO\n")
    with pytest.raises(ValueError, match="column 1 holds no words"):
        read_labelled([tmp_path / "blank.tsv"])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("#begin document (a);\nAnn B-PER\nran O\n#end document\n", ["Ann", "ran"]),
        ("#begin document (a);\nAnn\nran\n\n#end document\n", ["Ann", "ran"]),
        ("#sent_id = 1\n#\n#note\n1\tAnn\tB-PER\n2\t#\tO\n", ["Ann", "#"]),
        ("#sent_id = 1\n#lang=en\nAnn\nran\n", ["Ann", "ran"]),
        ("#\nAnn B-PER\n\n#tag O\n\n# O\n\n#a=b O\n", ["Ann", "#tag", "#", "#a=b"]),
        ("#\n1\n\n#tag\nAnn\n", ["#", "1", "#tag", "Ann"]),
    ],
)
def test_comments_are_told_from_tokens_that_start_with_a_hash(tmp_path, text, tokens):
    (path := tmp_path / "a.conll").write_text(text)
    assert [list(document.tokens) for document in read_unlabelled([path])] == [tokens]
