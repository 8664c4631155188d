"""Reads CoNLL-style files: a token a line, its labels in further columns, a blank line between sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from kentropy.committee.corpus import Document
from kentropy.committee.entities import OUTSIDE, is_entity_tag
from kentropy.runtime.errors import InputError, reading

_WORD = re.compile(r"[^ ]+")
_CONLL_U_COLUMNS = 10
_LABEL_HEADINGS = {"label", "labels", "tag", "tags", "ner", "ner_tags", "entity"}
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*(newdoc|begin document)\b|#\s*end document$")
_ATTRIBUTE = re.compile(r"#\s*[\w.]+ ?=")
# In CoNLL-U, "3-4" repeats two words as one, and "3.1" is a word that was left unsaid.
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
_JOINED_TO_TAG = re.compile(r"[,;|](O|[BI]-\w+)[,;|]*$")
_SPREADSHEET_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
# Files that stand beside the documents in a folder.
_NOT_DOCUMENTS = re.compile(r"[.~]|(readme|licen[cs]e)(\.|$)|(thumbs\.db|desktop\.ini)$|.*~$", re.IGNORECASE)


@dataclass
class _Rows:
    """One document's lines, split into cells."""

    path: Path
    name: str = ""
    cells: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    spaced: list[bool] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    token_column: int = 1
    tokens: list[str] = field(default_factory=list)


def list_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and those in the folders named, each once."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = [path]
        if path.is_dir():
            found = sorted(
                file for file in path.iterdir() if file.is_file() and not _NOT_DOCUMENTS.match(file.name)
            )
            if not found:
                raise InputError(f"{path}: the folder has no files")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def read_unlabelled(paths: Iterable[str | Path], token_column: int | None = None) -> list[Document]:
    """The documents in those files and folders, ignoring any labels. Columns count from 1."""
    return [_document(rows, None) for file in list_files(paths) for rows in _tokens(file, token_column)]


def read_labelled(
    paths: Iterable[str | Path], token_column: int | None = None, label_column: int | None = None
) -> tuple[list[Document], int]:
    """The documents with their labels, and the column that held them: by default the first of entity tags."""
    documents = [rows for file in list_files(paths) for rows in _tokens(file, token_column)]
    if not documents:
        raise InputError("no labelled files were given")
    column = _find_label_column(documents) if label_column is None else label_column
    labels = [_column(rows, column, "label") for rows in documents]
    counts = Counter(label for own in labels for label in own)
    # Bare types (O, PER, LOC) are labels too, but among prefixed tags a bare word is a slip.
    if _mostly_tags(counts) and any(is_entity_tag(label) for label in counts if label != OUTSIDE):
        for rows, own in zip(documents, labels, strict=True):
            _check_tags(rows, own, column)
    return [_document(rows, own) for rows, own in zip(documents, labels, strict=True)], column


def format_documents(documents: Iterable[Document]) -> str:
    """The text of one file that holds them all."""
    lines = []
    for document in documents:
        lines.append("-DOCSTART-")
        starts = set(document.sentence_starts)
        for position, token in enumerate(document.tokens):
            label = f"\t{document.labels[position]}" if document.labels else ""
            lines.append("\n" * (position in starts) + token + label)
        lines.append("")
    return "\n".join(lines) + "\n"


def _split(path: Path) -> Iterator[_Rows]:
    try:
        with reading(path):
            lines = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")).split("\n")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {number}: this is not UTF-8 text; save the file as UTF-8") from None
    # Files that were joined end to end keep their byte-order marks.
    lines = [line.lstrip("\ufeff").rstrip(" \t\x1a") for line in lines]
    rows, in_sentence, is_comment = _Rows(path), False, _comment_rule(lines)
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise InputError(f"{path}, line {number}: this is not UTF-8 text; save the file as UTF-8")
        if _NEW_DOCUMENT.match(line):
            yield rows
            rows, in_sentence = _Rows(path), False
        elif not line.strip():
            in_sentence = False
        elif not (line.startswith("#") and is_comment(line, in_sentence)):
            if not in_sentence:
                rows.sentence_starts.append(len(rows.cells))
            in_sentence = True
            cells = [cell.strip() for cell in line.split("\t")] if "\t" in line else _WORD.findall(line)
            if len(cells) != _CONLL_U_COLUMNS or not _NOT_A_WORD.fullmatch(cells[0]):
                rows.cells.append([_unquoted(cell) for cell in cells] if '"' in line else cells)
                rows.lines.append(number)
                rows.spaced.append("\t" not in line)
    yield rows


def _comment_rule(lines: list[str]) -> Callable[[str, bool], bool]:
    """Whether a line that starts with "#" is a comment. That is also a token, and how hashtags begin."""
    plain = (line.split() for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-")))
    sample = list(islice(plain, 200))
    has_columns = bool(sample) and all(len(cells) > 1 for cells in sample)
    is_numbered = has_columns and all(cells[0][0].isdigit() for cells in sample)

    def is_comment(line: str, in_sentence: bool) -> bool:
        if is_numbered:
            return True
        if in_sentence or "\t" in line:
            return False
        if line == "#":
            return has_columns
        is_tagged = is_entity_tag(line.split()[-1])
        return " = " in line or (not is_tagged and (line.startswith("# ") or bool(_ATTRIBUTE.match(line))))

    return is_comment


def _unquoted(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _tokens(path: Path, token_column: int | None) -> list[_Rows]:
    """A file's documents, named and with their tokens."""
    documents = [rows for rows in _split(path) if rows.cells]
    if not documents:
        raise InputError(f"{path}: the file has no tokens")
    _check_layout(documents)
    column = (2 if _is_numbered(documents) else 1) if token_column is None else token_column
    for number, rows in enumerate(documents, 1):
        rows.name = path.as_posix() if len(documents) == 1 else f"{path.as_posix()}#{number}"
        rows.token_column = column
        rows.tokens = _column(rows, column, "token")
        if 2 * rows.tokens.count("") > len(rows.tokens) or 2 * rows.tokens.count(OUTSIDE) > max(
            len(rows.tokens), 10
        ):
            raise InputError(
                f"{path}, line {rows.lines[0]}: column {column} holds no words; choose the token column"
            )
    return documents


def _check_layout(documents: list[_Rows]) -> None:
    """Refuse running text, tables and headings, which would otherwise pass for tokens."""
    first = documents[0]
    heading = [cell.lower() for cell in first.cells[0]]
    if {"token", "tokens", "word", "words", "form"} & set(heading) and _LABEL_HEADINGS & set(heading):
        raise InputError(
            f"{first.path}, line {first.lines[0]}: remove the heading {' '.join(first.cells[0])!r}"
        )
    width = Counter(len(cells) for rows in documents for cells in rows.cells).most_common(1)[0][0]
    for rows in documents:
        if 2 * sum(bool(_JOINED_TO_TAG.search(cells[0])) for cells in rows.cells) > len(rows.cells):
            raise InputError(
                f"{rows.path}, line {rows.lines[0]}: split {rows.cells[0][0]!r} with tabs or spaces"
            )
        for cells, line, spaced in zip(rows.cells, rows.lines, rows.spaced, strict=True):
            if spaced and len(cells) not in (1, width):
                raise InputError(
                    f"{rows.path}, line {line}: {' '.join(cells)[:60]!r} has {len(cells)} columns where "
                    f"most lines have {width}; put one token on each line, with tabs if tokens contain spaces"
                )
    if len(first.cells) == 1 and first.spaced[0] and width > 4:
        raise InputError(f"{first.path}: this is one line of text; put one token on each line")


def _is_numbered(documents: list[_Rows]) -> bool:
    """Whether the first column counts the tokens, as in CoNLL-U."""
    rows = [cells for own in documents for cells in own.cells]
    counted = all(len(cells) > 1 and cells[0].isdigit() for cells in rows)
    return counted and not all(is_entity_tag(cells[1]) for cells in rows)


def _column(rows: _Rows, column: int, role: str) -> list[str]:
    if column < 1:
        raise InputError(f"the {role} column counts from 1, so it cannot be {column}")
    for cells, line in zip(rows.cells, rows.lines, strict=True):
        if len(cells) < column or (role == "label" and not cells[column - 1]):
            raise InputError(
                f"{rows.path}, line {line}: {' '.join(cells)!r} has no {role} in column {column}"
            )
    return [cells[column - 1] for cells in rows.cells]


def _mostly_tags(values: Counter[str]) -> bool:
    return 2 * sum(count for value, count in values.items() if is_entity_tag(value)) > values.total()


def _find_label_column(documents: list[_Rows]) -> int:
    """One column for all the files, which is what makes their labels comparable."""
    rows = [cells for own in documents for cells in own.cells]
    after_token = range(max(own.token_column for own in documents), max(map(len, rows)))
    for index in after_token:
        values = Counter(cells[index] for cells in rows if len(cells) > index)
        # CoNLL-2003 has phrase chunks, in the same notation, before its entities.
        if _mostly_tags(values) and not {"B-NP", "I-NP"} & values.keys():
            return index + 1
    if len(after_token) == 1:
        return after_token[0] + 1
    problem = (
        "no column holds entity tags such as B-PER; choose the label column" if after_token else "no labels"
    )
    raise InputError(f"{documents[0].path}: {problem}")


def _check_tags(rows: _Rows, labels: list[str], column: int) -> None:
    for label, line in zip(labels, rows.lines, strict=True):
        if not is_entity_tag(label):
            raise InputError(
                f"{rows.path}, line {line}: {label!r} in column {column} is not an entity tag like B-PER"
            )


def _document(rows: _Rows, labels: Sequence[str] | None) -> Document:
    return Document(rows.name, rows.tokens, labels, rows.sentence_starts, rows.lines)
