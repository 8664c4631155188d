"""Default kernels on real molecules, graphs, texts and images."""

from functools import cache
from pathlib import Path

import networkx as nx
import pytest
from rdkit import Chem, DataStructs, RDConfig
from rdkit.Chem import rdFingerprintGenerator
from rdkit.SimDivFilters.rdSimDivPickers import MaxMinPicker
from sklearn.datasets import load_digits

import kentropy as ke
from kentropy.tables.objects import load

NCI = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi")
LITBANK = Path(__file__).parents[3] / "shared" / "data" / "litbank"


@cache
def nci():
    return load(NCI)


@cache
def nci_bit_vectors():
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
    molecules = (Chem.MolFromSmiles(line.split()[0]) for line in NCI.read_text().splitlines())
    return [morgan.GetFingerprint(molecule) for molecule in molecules if molecule is not None]


def sentences():
    if not LITBANK.is_dir():
        pytest.skip("LitBank is not beside the checkout")
    books = [path.read_text(encoding="utf-8") for path in sorted(LITBANK.iterdir())[::5]]
    blocks = [block for book in books for block in book.split("\n\n") if block.strip()]
    return [" ".join(line.split("\t")[0] for line in block.splitlines()) for block in blocks]


DATA = {
    "molecules": lambda: (nci().objects, nci().kernel),
    "graphs": lambda: (nx.graph_atlas_g(), ke.WeisfeilerLehman()),
    "images": lambda: (load_digits().data, ke.Cosine()),
    "texts": lambda: (sentences(), ke.Tfidf()),
    "texts with blanks": lambda: ([*sentences(), *[""] * 200], ke.Tfidf()),
}


@pytest.mark.parametrize("name", DATA)
def test_the_default_coresets_divergence_is_positive_and_falls_with_n(name):
    objects, kernel = DATA[name]()
    divergences = [ke.coreset(objects, n, kernel=kernel).divergence for n in (1, 4, 16, 100)]
    assert divergences == sorted(divergences, reverse=True)
    assert divergences[-1] > 0


@pytest.mark.parametrize("method", ["fast", "auto"])
@pytest.mark.parametrize("n", [20, 100, 300])
def test_the_closest_pair_of_molecules_is_no_closer_than_rdkits(n, method):
    vectors = nci_bit_vectors()

    def highest_similarity(rows):
        chosen = [vectors[row] for row in rows]
        return max(max(DataStructs.BulkTanimotoSimilarity(chosen[i], chosen[:i])) for i in range(1, n))

    theirs = [MaxMinPicker().LazyBitVectorPick(vectors, len(vectors), n, seed=seed) for seed in range(5)]
    ours = ke.diverse(nci().objects, n, kernel=nci().kernel, method=method).indices
    assert highest_similarity(ours) <= min(map(highest_similarity, theirs))
