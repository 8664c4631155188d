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
from kentropy.pipeline.job_code import code_hash
from kentropy.pipeline.private_paths import PathHider
from kentropy.store.provenance import file_sha256, signed, write_text
from kentropy.store.samples import read_description

_RESULTS = Path("results")
_TEMPLATE = Path(__file__).with_name("report.html.j2")
# A table up to the first length is shown whole. Of a longer one, the second many rows are shown.
_WHOLE_ROWS, _HEAD_ROWS = 300, 20
_DECIMAL = re.compile(r"-?\d+(\.\d+(e[-+]\d+)?|e[-+]\d+)")
_TEXT_COLUMNS = {"dataset", "claim", "evidence"}
_VERDICTS = ("fails", "differs", "holds")
# These topics open the page, in this order. The rest follow as they were declared.
_FIRST_TOPICS = ("worked_example", "grid", "shortfall", "baselines")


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


def write_report(config: Mapping[str, Any], inputs: Sequence[str], output: str) -> None:
    """`inputs` are the results of this config, so that files left by another one stay off the page."""
    import jinja2
    import yaml

    hide = PathHider(config)
    records = [hide(json.loads(Path(path).read_bytes())) for path in inputs if path.endswith(".json")]
    records.sort(key=lambda record: (*_FIRST_TOPICS, record["topic"]).index(record["topic"]))
    studies = [record for record in records if record["kind"] == "study"]
    figures = [_figure(record, studies) for record in records if record["kind"] == "figure"]
    names = [name for study in studies for name in study["outputs"] if name.endswith(".csv")]
    tables = {name: _read_table(name, hide) for name in names}
    drawn = {"tables/claims.csv", *(name for figure in figures for name in figure["inputs"])}
    descriptions = [hide(read_description(path)) for path in inputs if path.endswith(".npz")]
    claims = _claims(tables.get("tables/claims.csv"))

    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters["yaml"] = lambda value: yaml.safe_dump(
        value, default_flow_style=None, sort_keys=False, allow_unicode=True
    ).strip()
    page = pages.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        claims=claims,
        verdicts=Counter(claim["verdict"] for claim in claims),
        left_out=[description for description in descriptions if "error" in description],
        datasets=[description for description in descriptions if "error" not in description],
        figures=figures,
        tables=tables,
        other_tables=[
            (study, rest)
            for study in studies
            if (rest := [name for name in study["outputs"] if name in tables and name not in drawn])
        ],
        environment=describe_environment(),
        config=hide(config),
    )
    write_text(output, page)


def _figure(record: Mapping[str, Any], studies: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    title, _, text = record["caption"].partition(". ")
    image = (_RESULTS / "figures" / f"{record['name']}.png").read_bytes()
    return {
        **record,
        "title": title.removesuffix("."),
        "text": text,
        "image": base64.b64encode(image).decode(),
        # From the PNG's header, so that the page does not jump as images load.
        "size": (int.from_bytes(image[16:20]), int.from_bytes(image[20:24])),
        "studies": _studies_behind(record["inputs"], studies),
    }


def _studies_behind(names: Sequence[str], studies: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """Those that wrote these tables, then those that wrote the tables which they read."""
    direct = [study for study in studies if set(names) & set(study["outputs"])]
    earlier = [found for study in direct for found in _studies_behind(study["inputs"], studies)]
    return list({study["name"]: study for study in direct + earlier}.values())


def _read_table(name: str, hide: PathHider) -> _Table:
    with (_RESULTS / name).open(encoding="utf-8", newline="") as stream:
        reader = csv.reader(stream)
        columns = next(reader, [])
        rows = list(islice(reader, None if name == "tables/claims.csv" else _WHOLE_ROWS))
        unread = sum(1 for _ in reader)
    shown = [
        [_rounded(column, hide(cell)) for column, cell in zip(columns, row, strict=True)]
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
