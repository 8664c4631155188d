"""The report: one page, with no scripts and nothing to fetch, made from the stored tables and figures."""

import base64
import csv
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from kentropy.pipeline.environment import describe_environment
from kentropy.pipeline.findings import findings
from kentropy.pipeline.job_code import code_hash
from kentropy.store.layout import RESULTS, name_of
from kentropy.store.provenance import file_sha256, signed, write_text
from kentropy.store.samples import read_description

_TEMPLATE = Path(__file__).with_name("report.html.j2")
# A table up to the first length is shown whole. Of a longer one, the second many rows are shown.
_WHOLE_ROWS, _HEAD_ROWS = 300, 20
_DECIMAL = re.compile(r"-?\d+(\.\d+(e[-+]\d+)?|e[-+]\d+)")
_TEXT_COLUMNS = {"dataset", "claim", "evidence"}
_VERDICTS = ("fails", "differs", "holds")
# From this prominence on, a figure is about the method and not about the config's grid.
_ABOUT_THE_METHOD = 2
_NAMED_DATASETS, _PIXELS_AN_INCH = 4, 130


@dataclass(frozen=True)
class _Table:
    path: str
    columns: list[str]
    rows: list[list[str]]
    length: int

    def is_numeric(self, position: int) -> bool:
        cells = (row[position] for row in self.rows)
        return all(_DECIMAL.fullmatch(cell) or re.fullmatch(r"-?(\d*|inf)", cell) for cell in cells)


def report_task(config: Mapping[str, Any]) -> dict[str, Any]:
    task = {"kind": "report", "name": "report", "source_hash": code_hash("kentropy.pipeline.report")}
    return signed(task, file_sha256(_TEMPLATE), config, describe_environment())


def title_of(config: Mapping[str, Any]) -> str:
    *others, last = (entry["name"] for entry in config["datasets"])
    named = f"{', '.join(others)} and {last}" if others else last
    default = f"Selections from {named if len(others) < _NAMED_DATASETS else f'{len(others) + 1} data sets'}"
    return config.get("report", {}).get("title", default)


def write_report(config: Mapping[str, Any], inputs: Sequence[str], output: str) -> None:
    """`inputs` are the results of this config, so that files left by another one stay off the page."""
    write_text(output, render_report(Path(RESULTS), [*map(name_of, inputs)], config, describe_environment()))


def render_report(
    results: Path,
    names: Sequence[str],
    config: Mapping[str, Any],
    environment: Mapping[str, Any],
    is_without_data: bool = False,
) -> str:
    """The page for these files of a results folder. It shows and links to no other."""
    import jinja2
    import yaml

    records = [json.loads((results / name).read_bytes()) for name in names if name.startswith("provenance/")]
    records = [
        record | {"outputs": [name for name in record["outputs"] if name in names]} for record in records
    ]
    studies = sorted((record for record in records if record["kind"] == "study"), key=_prominence)
    drawings = [record for record in records if record["kind"] == "figure" and record["outputs"]]
    figures = sorted(
        (_figure(results, record, studies) for record in drawings), key=lambda each: each["rank"]
    )
    tables = {name: _read_table(results, name) for name in names if re.fullmatch(r"tables/.*\.csv", name)}
    drawn = {"tables/claims.csv", *(name for figure in figures for name in figure["inputs"])}
    descriptions = [read_description(results / name) for name in names if name.endswith(".npz")]
    claims = _claims(tables.get("tables/claims.csv"))

    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters["yaml"] = lambda value: yaml.safe_dump(
        value, default_flow_style=None, sort_keys=False, allow_unicode=True
    ).strip()
    return pages.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        title=title_of(config),
        findings=findings(results),
        is_without_data=is_without_data,
        present=set(names),
        claims=claims,
        failing=[claim for claim in claims if claim["verdict"] == "fails"],
        verdicts=Counter(claim["verdict"] for claim in claims),
        left_out=[description for description in descriptions if "error" in description],
        datasets=[description for description in descriptions if "error" not in description],
        figures=[figure for figure in figures if figure["rank"] < _ABOUT_THE_METHOD],
        method_figures=[figure for figure in figures if figure["rank"] >= _ABOUT_THE_METHOD],
        tables=tables,
        other_tables=[
            (study, rest)
            for study in studies
            if (rest := [name for name in study["outputs"] if name in tables and name not in drawn])
        ],
        documents=[
            name
            for record in records
            if record["kind"] not in ("study", "figure", "report")
            for name in record["outputs"]
        ],
        environment=environment,
        config=config,
    )


def _prominence(study: Mapping[str, Any]) -> int:
    """First the user's own studies, then those of their grid, then those that at least use their data."""
    given = study.get("given", [])
    return [".py:" in study.get("call", ""), "selections" in given, "samples" in given, True].index(True)


def _figure(results: Path, record: Mapping[str, Any], studies: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    title, _, text = record["caption"].partition(". ")
    image = (results / "figures" / f"{record['name']}.png").read_bytes()
    # From the PNG's header, so that the page does not jump as images load.
    width, height = int.from_bytes(image[16:20]), int.from_bytes(image[20:24])
    shown = round(record.get("look", {}).get("width", 7) * _PIXELS_AN_INCH)
    behind = _studies_behind(record["inputs"], studies)
    return {
        **record,
        "title": title.removesuffix("."),
        "text": text,
        "image": base64.b64encode(image).decode(),
        "size": (shown, shown * height // width),
        "studies": behind,
        "rank": min(map(_prominence, [record, *behind])),
    }


def _studies_behind(names: Sequence[str], studies: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Those that wrote these tables, then those that wrote the tables which they read."""
    direct = [study for study in studies if set(names) & set(study["outputs"])]
    earlier = [found for study in direct for found in _studies_behind(study["inputs"], studies)]
    return list({study["name"]: study for study in direct + earlier}.values())


def _read_table(results: Path, name: str) -> _Table:
    with (results / name).open(encoding="utf-8", newline="") as stream:
        reader = csv.reader(stream)
        columns = next(reader, [])
        rows = list(islice(reader, None if name == "tables/claims.csv" else _WHOLE_ROWS))
        unread = sum(1 for _ in reader)
    shown = [
        [_rounded(column, cell) for column, cell in zip(columns, row, strict=True)]
        for row in (rows[:_HEAD_ROWS] if unread else rows)
    ]
    return _Table(name, columns, shown, len(rows) + unread)


def _rounded(column: str, cell: str) -> str:
    """A claim keeps enough digits to show its tolerance being met."""
    if column in _TEXT_COLUMNS or not _DECIMAL.fullmatch(cell):
        return cell
    return f"{float(cell):.{12 if column in ('expected', 'measured') else 6}g}"


def _claims(table: _Table | None) -> list[dict[str, str]]:
    """Those that need the reader's attention come first."""
    claims = [dict(zip(table.columns, row, strict=True)) for row in table.rows] if table else []
    return sorted(claims, key=lambda claim: _VERDICTS.index(claim["verdict"]))
