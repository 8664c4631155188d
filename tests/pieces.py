"""Makes a few thousand rows count as large, so that tests go through many pieces and true samples."""

import pytest

from kentropy.api import sharded
from kentropy.shards import listing, sampling, source, spreading, survey


@pytest.fixture
def in_pieces(monkeypatch):
    """Calling the result turns it off."""
    monkeypatch.setattr(listing, "MOST_CELLS", 1)
    monkeypatch.setattr(source, "PIECE_CELLS", 4000)
    monkeypatch.setattr(survey, "SAMPLE_ROWS", (1000, 1000))
    monkeypatch.setattr(spreading, "POOL_ROWS", 4000)
    monkeypatch.setattr(sampling, "POOL_ROWS", 4000)
    monkeypatch.setattr(sampling, "POOL_ROWS_A_PICK", 256)
    monkeypatch.setattr(sampling, "JUDGE_ROWS", 2000)
    monkeypatch.setattr(sharded, "_ESTIMATE_ROWS", (1500, 1500))
    return lambda: monkeypatch.setattr(listing, "MOST_CELLS", 10**12)
