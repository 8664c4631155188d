"""Molecules to buy that are unlike one another, and unlike those on the shelf. Needs RDKit."""

import kentropy as ke

offered = ["CCCCO", "CCCCCO", "c1ccccc1N", "c1ccncc1", "CC(=O)OC", "ClC(Cl)Cl", "C1CCNCC1"]
owned = ["CCCO", "Cc1ccccc1N"]

for row in ke.diverse(offered, 3, kernel=ke.Tanimoto(), unlike=owned).indices:
    print(offered[row])
