"""Extend a screening set that already holds aspirin. Needs RDKit."""

from pathlib import Path

import kentropy as ke

lines = (Path(__file__).parent / "data" / "molecules.smi").read_text().splitlines()
smiles, names = zip(*(line.split(maxsplit=1) for line in lines), strict=True)

diverse = ke.diverse(smiles, 6, kernel=ke.Tanimoto(), keep=[names.index("aspirin")])
print(", ".join(names[row] for row in diverse.indices))
print(f"Highest Tanimoto similarity among them: {1 - diverse.closest_pair**2:.2f}")
