"""Everything that needs the one real run. It is one file, so that one worker makes that run."""

import json
import os
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kentropy as ke
from kentropy.audit.run import audit
from kentropy.cli.main import main
from kentropy.pipeline.report import write_report
from kentropy.store.provenance import write_record
from kentropy.store.tables import write_table

SELECTIONS = "selections/line.jsonl"


def test_an_honest_run_passes_wherever_it_is_copied(results, capsys):
    assert main(["audit", str(results.path), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["agreed"]["selections rescored"] == 12
    assert found["agreed"]["KKT conditions"] == 4
    assert found["agreed"]["optima proved again"] == 8
    assert found["agreed"]["hashes"] == len(results.files()) - 1
    assert [each["file"] for each in found["not_checked"] if each["file"]] == ["samples/gone.npz"]


def test_two_clean_runs_give_the_same_bytes_at_any_core_count(original, empty, config, run):
    run(empty.path.parent, config, "sweep", "--cores", "1")
    assert {"tables/grid.csv", "figures/grid_divergence.pdf", "manifest.json"} <= set(empty.files())
    assert empty.files() == original.files()


def test_the_manifest_describes_the_run_and_hides_the_machine(original):
    manifest = original.manifest()
    assert manifest["format"] == 2 and manifest["config"]["grid"]["scale_unit"] == "relative"
    assert manifest["seeds"]["datasets"]["line"] == 5 and manifest["seeds"]["grid"] == [0, 1]
    assert manifest["environment"]["packages"]["numpy"] == np.__version__
    assert manifest["config"]["datasets"][1]["file"].endswith("/<img src=x onerror=alert(1)>.csv")
    assert not re.search(r'"/|secret|some one', json.dumps(manifest))


def test_a_later_run_sets_aside_what_it_outdates_and_vouches_for_no_edit(original, empty, config, run):
    shutil.copytree(original.path.parent, Path.cwd(), dirs_exist_ok=True, symlinks=True)
    empty.replace("figures/grid_divergence.svg", "<svg", "<svg ")
    edited = empty.files()["figures/grid_divergence.svg"]
    run(Path.cwd(), config, "request_manifest")
    assert Path("scratch/removed/figures/grid_divergence.svg").read_bytes() == edited
    assert {*empty.manifest()["not_made"]} - {*original.manifest()["not_made"]} == {"draw_grid_divergence"}
    run(Path.cwd(), config | {"datasets": config["datasets"][:1]}, "request_manifest")
    assert set(empty.files()) == {"manifest.json", "samples/line.npz", SELECTIONS}
    assert set(empty.manifest()["files"]) == {"samples/line.npz", SELECTIONS}
    assert not empty.failures()


def test_a_changed_figure_and_missing_and_extra_files(results, capsys):
    results.replace("figures/grid_divergence.svg", "<svg", "<svg ")
    (results.path / "tables/grid_rows.csv").rename(results.path / "notes\x1b[2J.csv")
    assert main(["audit", str(results.path)]) == 1
    printed = capsys.readouterr().out
    assert "figures/grid_divergence.svg: has changed" in printed
    assert "tables/grid_rows.csv: is missing" in printed
    assert r"notes\x1b[2J.csv: is extra" in printed


def test_a_changed_sample(results):
    results.edit_sample(lambda arrays: np.add.at(arrays["points"], (7, 0), 1e-4))
    assert "samples/line.npz: has changed" in results.failures()
    results.cover_tracks()
    assert "samples/line.npz: points[7, 0] is " in results.failures()
    assert "cross_entropy is " in results.failures()


def another_row(cell):
    cell["indices"][0] = min(set(range(12)) - set(cell["indices"]))


def moved_weight(cell):
    cell["weights"][0] += 1e-4
    cell["weights"][1] -= 1e-4


@pytest.mark.parametrize(
    ("method", "change", "words"),
    [
        ("diverse", another_row, "entropy is "),
        ("random", another_row, "cross_entropy is "),
        ("coreset", moved_weight, "entropy is "),
        ("random", moved_weight, "must be equal"),
        ("coreset", lambda cell: cell.update(weights=[0.5, 0.6, -0.1]), "off the simplex"),
        ("coreset", lambda cell: cell.update(indices=[-1, 2, 3]), "the index -1"),
        ("diverse", lambda cell: cell.update(indices=[2, 2, 3]), "repeated"),
        ("coreset", lambda cell: cell.update(divergence=float("nan")), "divergence is nan"),
        ("diverse", lambda cell: cell.update(solver_seed=1), "solver_seed is 1"),
        ("random", lambda cell: cell.update(exhaustive=True, gap=0), "exhaustive"),
        ("random", lambda cell: cell.pop("redundancy"), "lacks 'redundancy'"),
    ],
)
def test_a_changed_selection(results, method, change, words):
    line = results.edit_cell(method, change)
    results.cover_tracks()
    assert re.search(rf"{SELECTIONS}, line {line}\b.*{words}", results.failures())


@pytest.mark.parametrize(
    ("method", "change", "words"),
    [
        ("diverse", another_row, "not the best"),
        ("coreset", another_row, "not the best"),
        ("coreset", moved_weight, "KKT"),
    ],
)
def test_a_worse_selection_with_true_scores(results, method, change, words):
    def forge(cell):
        change(cell)
        points, kernel = np.load(results.path / "samples/line.npz")["points"], ke.Laplace(cell["scale"])
        chosen = ke.Selection.of(points, cell["indices"], cell["weights"], kernel)
        if method == "coreset" and words != "KKT":
            chosen = ke.fit_weights(points, cell["indices"], kernel=kernel)
        cell.update(
            {name: getattr(chosen, name) for name in ("entropy", "redundancy", "cross_entropy", "divergence")}
        )
        cell["weights"] = chosen.weights.tolist()

    results.edit_cell(method, forge)
    results.cover_tracks()
    found = [line for line in results.failures().splitlines() if line.startswith(SELECTIONS)]
    assert words in found[0] and "rows and weights give" not in "".join(found)


def test_a_cell_that_is_dropped_or_moved(results):
    results.edit_cell("random", lambda cell: cell.update(seed=9))
    assert (
        "lacks the cell scale_unit relative, grid_scale 0.5, n 3, method random, seed 0" in results.failures()
    )


@pytest.mark.parametrize(
    ("table", "row", "column"),
    [
        ("grid", 4, "divergence"),
        ("grid_rows", 9, "weight"),
        ("grid_summary", 3, "effective_count"),
        ("datasets", 2, "size"),
    ],
)
def test_a_changed_table_cell(results, table, row, column):
    results.edit_table(table, row, column, lambda cell: float(cell) * (1 + 1e-7))
    results.cover_tracks()
    assert f"tables/{table}.csv, row {row}: {column} is " in results.failures()


@pytest.mark.parametrize(("suffix", "cell", "line"), [("md", " 12 ", 3), ("tex", "$12$", 7)])
def test_a_changed_paper_table(results, suffix, cell, line):
    results.replace(f"tables/datasets.{suffix}", cell, cell.replace("12", "13"))
    results.cover_tracks()
    assert results.failures() == f"tables/datasets.{suffix}, line {line}: size is 13, but its CSV has 12"


def test_what_is_too_large_is_not_passed(results):
    results.edit_cell("random", lambda cell: cell.update(redundancy=5))
    ledger = audit(results.path, effort=0)
    assert not {"selections rescored", "optima proved again"} & set(+ledger.agreed)
    assert f"{SELECTIONS}, line 2 and 11 more: scores: too large to recompute" in map(
        str, ledger.not_checked()
    )


def test_against_a_published_copy(results, original, empty):
    shutil.copytree(results.path / "tables", empty.path / "tables")
    empty.edit_table("grid", 3, "entropy", lambda cell: float(cell) * (1 + 1e-6))
    assert not results.failures(against=empty.path) and not results.failures(against=original.path)
    assert re.fullmatch(
        "tables/grid.csv, row 3: entropy is .*", results.failures(against=empty.path, rtol=0, atol=0)
    )
    empty.edit_table("grid_rows", 2, "row", lambda cell: int(cell) + 1)
    assert "tables/grid_rows.csv, row 2: row is " in results.failures(against=empty.path, atol=5)
    shutil.copytree(empty.path, results.path / "published")
    assert not results.failures()


def test_against_a_whole_run(results, original):
    line = results.edit_cell("coreset", moved_weight)
    results.edit_sample(lambda arrays: np.add.at(arrays["held_out"], (2, 0), 1))
    found = original.failures(against=results.path)
    assert (
        f"{SELECTIONS}, line {line}: weights is " in found and "samples/line.npz: held_out[2, 0] is " in found
    )


def test_a_readme_beside_the_results_is_no_discrepancy(results):
    for name in ("README.md", "LICENSE", "tables/README.md"):
        (results.path / name).write_text("What these are.")
    assert not results.failures()


def test_one_more_n_and_seed_leave_the_shared_cells_agreeing(original, empty, config, run, capsys):
    shutil.copytree(original.path.parent, Path.cwd(), dirs_exist_ok=True, symlinks=True)
    run(
        Path.cwd(), config | {"grid": config["grid"] | {"sizes": [2, 3], "seeds": [0, 1, 2]}}, "tabulate_grid"
    )
    empty.replace("manifest.json", f'"numpy": "{np.__version__}"', '"numpy": "1.0"')
    assert main(["audit", "--against", str(original.path)]) == 0
    printed = capsys.readouterr().out
    assert "grid.sizes: [2, 3] here, [3] there" in printed
    assert f"packages.numpy: 1.0 here, {np.__version__} there" in printed
    assert f"{SELECTIONS}: 24 cells, n = 2; seed = 2" in printed
    assert re.search(r"grid_summary.csv, row .*sums up other cells", printed)
    # A shared cell is still found, although it has moved.
    rows = pd.read_csv("results/tables/grid.csv")
    row = rows.index[(rows.n == 3) & (rows.seed == 1)][-1] + 2
    empty.edit_table("grid", row, "entropy", lambda cell: float(cell) + 0.01)
    assert f"tables/grid.csv, row {row}: entropy is " in "".join(
        str(each) for each in audit(empty.path, original.path).failures
    )


def test_with_the_same_config_a_missing_row_is_a_discrepancy(results, original):
    lines = results.files()["tables/grid.csv"].splitlines(keepends=True)
    (results.path / "tables/grid.csv").write_bytes(b"".join([lines[0], *reversed(lines[1:])]))
    assert not original.failures(against=results.path)
    (results.path / "tables/grid.csv").write_bytes(b"".join(lines[:-1]))
    assert f"tables/grid.csv: only {original.path} has 1 row" in original.failures(against=results.path)


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


def test_the_folder_is_only_data(results, empty):
    Path("outside.csv").write_text("x\n1\n")
    results.edit_sample(lambda arrays: arrays.update(labels=np.array([Trap()])))
    results.replace("manifest.json", '"tables/grid.csv"', '"../outside.csv"')
    (results.path / "tables/grid_rows.csv").unlink()
    (results.path / "tables/grid_rows.csv").symlink_to(Path("outside.csv").resolve())
    found = results.failures()
    assert "../outside.csv: is missing" in found and "tables/grid_rows.csv: is a link" in found
    assert "samples/line.npz: cannot be checked" in found and not Path("sprung").exists()


@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 2}', b'{"format": 3}', b"\xff\xfe\x00"])
@pytest.mark.parametrize("name", ["manifest.json", "samples/line.npz", SELECTIONS, "tables/grid.csv"])
def test_a_damaged_file_is_named(results, name, content):
    (results.path / name).write_bytes(content)
    assert re.search(f"^{name}: (?!has changed)", results.failures(), re.M)


def test_a_folder_without_results_is_bad_input(original, capsys):
    assert main(["audit", str(original.path.parent)]) == 2
    assert f"did you mean {original.path}?" in capsys.readouterr().err


def test_an_audit_loads_nothing_of_the_fast_path(original):
    script = (
        "import sys; from kentropy.cli.main import main; main(['audit', sys.argv[1]]); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script, original.path], capture_output=True, text=True)
    loaded = set(printed.stdout.splitlines()[-1].split())
    shared = {name.removeprefix("kentropy.") for name in loaded if re.match(r"kentropy\.(?!audit|cli)", name)}
    assert "kentropy.audit.scores" in loaded and "numba" not in loaded
    # Files, hashes, threads, the config's recipes, trusted code, and the wording of claims and measures.
    plumbing = "arrays atomic errors sources stamps threads"
    allowed = "progress runtime " + " ".join(f"runtime.{name}" for name in plumbing.split())
    allowed += " pipeline pipeline.job_code store store.layout store.provenance datasets datasets.bundled"
    allowed += " figures figures.names store.outside store.selections datasets.expanding datasets.generating"
    plumbing = "combinations method_specs validation user_code user_code.finding user_code.loading"
    allowed += "".join(f" runtime.{name}" for name in plumbing.split())
    allowed += " datasets.generators studies studies.folders studies.claims.claim studies.comparison.measures"
    # The studies' fixed inputs, and which rows the comparison holds out.
    allowed += " studies.references.inputs studies.comparison.splitting"
    of_a_study = r"studies\.(?!folders)\w+(\.(\w+_)?(checks|claims))?"
    assert {name for name in shared if not re.fullmatch(of_a_study, name)} == set(allowed.split())


@pytest.fixture
def report(original, empty):
    shutil.copytree(original.path, empty.path)
    claims = [("Fine", 1, 1, 0, "holds", "a"), ("</table><script>alert(1)</script>", 1, 2, 0, "fails", "b")]
    columns = ["claim", "expected", "measured", "tolerance", "verdict", "evidence"]
    write_table(pd.DataFrame(claims, columns=columns), "results/tables/claims.csv")
    task = {"kind": "study", "name": "claims", "topic": "claims"}
    write_record("results/provenance/tabulate_claims.json", task, [], ["results/tables/claims.csv"])
    names = [f"results/{name}" for name in empty.files() if name != "manifest.json"]
    write_report(original.manifest()["config"], names, "results/report.html")
    return empty.path / "report.html"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def check(self):
        images = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        assert len(images) == 2 and all(image.startswith("data:image/png") for image in images)
        assert not {"script", "link"} & {tag for tag, _ in self.tags}
        order = [
            "</table><script>",
            "<img src=x onerror=alert(1)>",
            "Findings",
            "grid_summary",
            "Parameters",
            "Provenance",
            "Fine",
        ]
        assert sorted(order, key=self.text.index) == order


def test_the_report_is_one_page_in_which_text_stays_text(report):
    page = Page(report.read_text(encoding="utf-8"))
    page.check()
    assert not re.search(rf"secret|some one|{re.escape(str(report.parent.parent))}", page.text)
    links = {attributes["href"] for tag, attributes in page.tags if tag == "a"}
    anchors = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    assert all((report.parent / link).is_file() for link in links - anchors)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_report_in_a_browser(report, tmp_path):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path / 'browser'}",
    ]
    Page(
        subprocess.run([*command, report.as_uri()], capture_output=True, text=True, timeout=120).stdout
    ).check()
