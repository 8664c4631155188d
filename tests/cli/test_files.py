"""Files of molecules, matrices and texts through the command, and what it writes."""

import os
import re
import shlex
import shutil
import stat
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import AllChem

SMILES = {"acetic acid": "CC(=O)O", "aniline": "Nc1ccccc1", "urea": "NC(N)=O", "hexane": "CCCCCC"}
PLACES = dict(zip("pqrstu", [0, 3, 4, 19, 21, 50], strict=True))


def save(name, lines, encoding="utf-8"):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding)


@pytest.fixture
def molecules(command):
    """An SD file in three dimensions, whose property `smiles` is wrong."""
    with Chem.SDWriter("in.sdf") as writer:
        for place, (name, smiles) in enumerate(SMILES.items()):
            molecule = Chem.MolFromSmiles(smiles)
            AllChem.EmbedMolecule(molecule, randomSeed=1)
            for key, value in {"_Name": name, "smiles": "C", "note": f"two\nlines {place}"}.items():
                molecule.SetProp(key, value)
            writer.write(molecule)
    return list(Chem.SDMolSupplier("in.sdf"))


@pytest.mark.parametrize(
    ("header", "parting", "column"),
    [(["SMILES\tlabel\tgain"], "\t", "gain"), (["smiles,label,gain"], ",", "gain"), ([], "\t", "x2")],
)
def test_a_smiles_file_has_columns(command, header, parting, column):
    rows = [[smiles, name, str(9 * (name == "urea"))] for name, smiles in SMILES.items()]
    save("in.smi", header + list(map(parting.join, rows)))
    (record,) = command(f"diverse in.smi -n 1 --quality {column}").records
    assert list(record.values())[2:] == ["NC(N)=O", "urea", "9"]


def test_an_sd_file_is_measured_by_its_structures_and_written_back_whole(command, molecules):
    rows = command("coreset in.sdf -n 3 -o out.sdf --json").json["rows"]
    written = list(Chem.SDMolSupplier("out.sdf"))
    assert [molecule.GetIntProp("row") for molecule in written] == rows and len(rows) == 3
    assert sum(molecule.GetDoubleProp("weight") for molecule in written) == pytest.approx(1)
    for molecule, row in zip(written, rows, strict=True):
        assert Chem.MolToMolBlock(molecule) == Chem.MolToMolBlock(molecules[row])
        assert molecules[row].GetPropsAsDict().items() <= molecule.GetPropsAsDict().items()


@pytest.mark.parametrize(("source", "suffix"), list(product(["in.sdf", "in.csv"], ["smi", "sdf"])))
def test_picked_molecules_open_in_rdkit_and_extend_a_selection(command, molecules, source, suffix):
    notes = ["$$$$\n\nM  END", "a\tb", "", "c"]
    pd.DataFrame({"name": list(SMILES), "mol": SMILES.values(), "note": notes}).to_csv("in.csv", index=False)
    line = f"diverse {source} --kernel tanimoto"
    assert command(f"{line} -n 4 -o out.{suffix}").status == 0
    opened = Chem.SDMolSupplier("out.sdf") if suffix == "sdf" else Chem.SmilesMolSupplier("out.smi", "\t")
    assert {molecule.GetProp("_Name"): Chem.MolToSmiles(molecule) for molecule in opened} == SMILES
    kept = command(f"{line} -n 2 -o two.{suffix} --json").json["rows"]
    assert set(kept) < set(command(f"{line} -n 3 --keep two.{suffix}").rows)


def test_molecules_that_are_picked_by_their_properties_are_written(command):
    pd.DataFrame({"SMILES": SMILES.values(), "mass": [60, 93, 61, 86]}).to_csv("in.csv", index=False)
    command("diverse in.csv -n 2 --ignore smiles -o out.sdf")
    assert list(map(Chem.MolToSmiles, Chem.SDMolSupplier("out.sdf"))) == ["CC(=O)O", "Nc1ccccc1"]


def test_only_molecules_are_written_as_molecules(command):
    for line in "diverse data.csv -n 2 -o out.sdf", "score data.csv -o out.smi":
        assert "picks of molecules" in command(line).err and not list(Path().glob("out.*"))


@pytest.mark.parametrize(
    ("name", "lines", "options"),
    [
        ("a.smi", [f"{smiles} {name}" for name, smiles in SMILES.items()], ""),
        ("a.txt", ["red fox, brown dog", "a lazy dog", "the sky", "night, owl"], "--kernel tfidf"),
        ("a.g6", ["Ch", "Cs", "Cl", "C~"], ""),
        ("a.csv", ["é~1", "è~5", "à~2", "ù~9"], "--encoding cp1252 --separator ~ --no-header"),
    ],
)
def test_a_subset_is_read_as_the_data_is(command, name, lines, options):
    encoding = "cp1252" if "cp1252" in options else "utf-8"
    save(name, lines, encoding)
    save(f"part-{name}", [lines[3], lines[0]], encoding)
    assert sorted(command(f"diverse {name} -n 2 --keep part-{name} {options}").rows) == [0, 3]


def square(keep):
    gaps = [[str(abs(x - y)) * keep(x, y) for y in PLACES.values()] for x in PLACES.values()]
    return [
        ",".join(["", *PLACES]),
        *(",".join([name, *row]) for name, row in zip(PLACES, gaps, strict=True)),
    ]


def pairs(listed):
    return [f"{one},{other},{abs(PLACES[one] - PLACES[other])}" for one, other in listed]


DISTANCES = {
    "square": square(lambda x, y: True),
    "lower": square(lambda x, y: x >= y),
    "ragged": [line.rstrip(",") for line in square(lambda x, y: x > y)],
    "upper": square(lambda x, y: x < y),
    "units": [",p,q,r,s,t,u", ",km,km,km,km,km,km", *square(lambda x, y: True)[1:]],
    "all pairs": pairs(product(PLACES, PLACES)),
    "each pair once": ["from,to,km", *pairs(combinations(PLACES, 2))],
}


@pytest.mark.parametrize("name", DISTANCES)
def test_distances_are_read_in_any_layout_and_never_as_features(command, name):
    save("d.csv", DISTANCES[name])
    assert "--kernel distances" in command("diverse d.csv -n 3").err
    facts = command("diverse d.csv -n 3 --kernel distances --json").json
    assert (facts["rows"], facts["closest_pair"]) == ([0, 4, 5], 21)
    assert command("diverse d.csv -n 3 --kernel laplace").status == 0


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (DISTANCES["each pair once"][:-1], "no value for the pair 't' and 'u'"),
        ([*DISTANCES["all pairs"], "p,q,8"], "'p' and 'q' is listed twice"),
        ([*DISTANCES["each pair once"], "q,p,8"], "symmetric"),
        ([line.rpartition(",")[0] for line in DISTANCES["square"]], "6 rows and 5 columns of values"),
    ],
)
def test_a_faulty_list_of_pairs_is_refused(command, lines, message):
    save("d.csv", lines)
    assert message in command("diverse d.csv -n 3 --kernel distances").err


def test_a_listed_row_that_is_not_in_the_data_is_refused_by_its_cell(command):
    save("in.csv", ["id,day,x", "a,2024-03-15,1", "b,2024-03-16,5", "c,2024-03-19,2"])
    save("part.csv", ["id,day,x", "b,16/3/2024,5"])
    assert "'16/3/2024' in column 'day'" in command("diverse in.csv -n 2 --keep part.csv").err
    save("part.csv", ["id", "b", "b"])
    assert "row 1 is in the data fewer times" in command("diverse in.csv -n 2 --keep part.csv").err


def test_sequences_are_not_picked_line_by_line(command):
    save("genes.txt", [">one", "ACGTTGCA", "GGCA", ">two", "TTGACCAG"])
    assert "FASTA" in command("diverse genes.txt -n 2 --kernel tfidf").err


def test_text_from_a_tsv_does_not_become_a_formula(command):
    save("a.tsv", ["note\tx", "=2+3\t-1,5", "-\t-20", "@home\t7"])
    cells = [list(record.values())[2:] for record in command("diverse a.tsv -n 3").records]
    assert cells == [["'=2+3", "-1,5"], ["-", "-20"], ["'@home", "7"]]
    command("diverse a.tsv -n 3 -o b.tsv")
    assert "\t=2+3\t" in Path("b.tsv").read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_replaced_keeps_its_permissions(command, mode):
    Path("out.csv").touch()
    Path("out.csv").chmod(mode)
    assert command("diverse data.csv -n 2 -o out.csv").status == 0
    assert stat.S_IMODE(Path("out.csv").stat().st_mode) == mode and Path("out.csv").stat().st_size


def test_a_coreset_is_judged_by_angle_and_by_degrees(command):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform([50, -5, 0], [55, 5, 360], (80, 3)), columns=["lat", "lon", "wind"])
    frame.to_csv("sites.csv", index=False)
    options = "--circular wind=360 --column-weights lat,lon=2 --json"
    facts = command(f"coreset sites.csv -n 6 {options} -o out.csv --plot-columns --plot out.png").json
    below = frame.to_numpy()[:, None] <= frame.to_numpy()
    gaps = np.abs(below.mean(axis=0) - np.tensordot(facts["weights"], below[facts["rows"]], 1))
    assert facts["worst_column_gap"] == pytest.approx(gaps.max())
    assert [column["use"] for column in facts["columns"]] == ["position", "position", "circular"]
    scored = command(f"score sites.csv --subset out.csv --draws 2 {options}").json
    assert scored["measures"]["divergence"]["subset"] == pytest.approx(facts["divergence"])


def test_the_recipe_for_columns_runs(command):
    examples = Path(__file__).parents[2] / "examples"
    shutil.copytree(examples / "data", "data")
    lines = re.findall(r"^kentropy (.*)", (examples / "columns.md").read_text(), re.M)
    counts = [command("", *shlex.split(line), "--json").json["n"] for line in lines]
    assert counts == [4, 4, 3, 3, 5]
