"""Fingerprints against those that RDKit gives by its plainest route."""

from pathlib import Path

import numpy as np
import pytest
from rdkit import Chem, DataStructs, RDConfig, rdBase
from rdkit.Chem import rdFingerprintGenerator
from scipy.spatial.distance import cdist

import kentropy as ke


def bits_of(words, count):
    return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little")[:, :count]


@pytest.mark.parametrize("length", [1, 64, 167, 2048, 32768])
def test_bit_vectors_keep_every_bit(length):
    random = np.random.default_rng(length)
    bits = [random.random(length) < share for share in (0, 1e-4, 0.003, 0.05, 0.5, 1)]
    bits += [np.arange(length) == gap for gap in (0, 127, 128, 16511, 16512, length - 1)]
    vectors = [DataStructs.ExplicitBitVect(length) for _ in bits]
    for vector, row in zip(vectors, bits, strict=True):
        vector.SetBitsFromList(np.flatnonzero(row).tolist())
    words, parsed = ke.Tanimoto().fingerprints(vectors)
    assert parsed.all()
    assert np.array_equal(bits_of(words, length), bits)
    assert np.bitwise_count(words).sum() == np.sum(bits)


def test_bit_vectors_past_the_limit_are_refused():
    with pytest.raises(ValueError, match="exceed the limit"):
        ke.Tanimoto().fingerprints([DataStructs.ExplicitBitVect(32769)])


def test_smiles_get_rdkits_fingerprints_however_odd():
    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()
    random = np.random.default_rng(0)
    smiles = [line.split()[0] for line in lines[::8]]
    pieces = "[H] ([H]) ([2H]) [#1] [C@H] [C@@H] [CH] [nH] [O-] [N+] [Fe] ->[Pt] * /C=C/ . c = : [13C:1]"
    for text in smiles * 4:
        place = random.integers(len(text) + 1)
        smiles.append(text[:place] + random.choice(pieces.split()) + text[place:])
    smiles += ["CCO ethanol", "CC[O] |^1:2|", "[H][H]", "[H+]", "[Hg]", "CN(=O)=O", "c1cccc1"]
    with rdBase.BlockLogs():
        molecules = list(map(Chem.MolFromSmiles, smiles))
    morgan = rdFingerprintGenerator.GetMorganGenerator(2, fpSize=2048)
    expected = [morgan.GetFingerprintAsNumPy(molecule) for molecule in molecules if molecule is not None]
    words, parsed = ke.Tanimoto().fingerprints(smiles)
    assert parsed.tolist() == [molecule is not None for molecule in molecules]
    assert np.array_equal(bits_of(words, 2048), expected)
    assert 1000 < len(expected) < len(smiles) - 500


def test_no_molecule_parses():
    words, parsed = ke.Tanimoto(bits=100).fingerprints(["C1", "", None])
    assert words.shape == (0, 2)
    assert not parsed.any()


@pytest.mark.parametrize("rows", [7, 8, 4096, 4097, 9000])
def test_distances_hold_across_tiles_of_rows(rows):
    bits = np.random.default_rng(rows).random((rows, 130)) < 0.3
    space = ke.Tanimoto().space(bits)
    distances = space.take(slice(0, 5)).distances(space)
    np.testing.assert_allclose(distances**2, cdist(bits[:5], bits, "jaccard"), atol=1e-14)
