"""Every number that trades a coreset search's time against its D_K. None affects what is proved.

An *atom* is a chosen row, and a *slot* one of the N positions that atoms fill. Work is counted in rough
nanoseconds of one core. To retune, change one number and run `make bench ARGS="coresets summaries
prototypes"`: choose on the tuning inputs, and keep the change only if the held-out ones agree.
"""

from typing import NamedTuple


class Annealing(NamedTuple):
    """More of any count finds a lower D_K, at a proportional cost in the stage that it names."""

    candidates: int  # rows that may be chosen, each of which costs a pass over the data
    candidates_per_atom: int
    pool_per_atom: int  # candidates that a round swaps among
    rounds: int
    sweeps: int  # visits to each slot in a round
    heat: float  # the first temperature, relative to the spread of the best swaps' gains
    covering_rounds: int


SEARCH = Annealing(
    candidates=2048, candidates_per_atom=32, pool_per_atom=8, rounds=6, sweeps=6, heat=0.15, covering_rounds=8
)
FAST = Annealing(
    candidates=256, candidates_per_atom=16, pool_per_atom=6, rounds=2, sweeps=0, heat=0.0, covering_rounds=2
)
LEAST_POOL = 256
# The last round's temperature, relative to the first's.
COOLING = 0.4
# On very large data, this much work sets the number of candidates instead, or less under a time limit.
CANDIDATE_WORK, CANDIDATE_WORK_A_SECOND = 2e10, 4e8
# The share of a pool that goes to the best additions anywhere, and not to each atom's best replacements.
ADDITIONS_SHARE = 0.4

# Regions. A swap costs the square of the atoms, so more than this many are chosen region by region.
MOST_ATOMS_AT_ONCE = 512
# At a wide scale regions can be smaller, since they are then joined.
WIDE_REGION_ATOMS = 128
# A cut is across the principal axis of this many rows, at a scale of this many median distances.
CUT_LANDMARKS, CUT_SCALE = 48, 8.0
# A row's claim to an atom grows with its mean distance from this many rows.
NEED_LANDMARKS = 16
# The shares of a time limit for searching regions that are then joined, or else weighted by Newton's method.
WIDE_TIME_SHARE, SEARCH_TIME_SHARE = 0.25, 0.6


class Joining(NamedTuple):
    pool_per_atom: int  # each costs a pass over the data
    passes: int
    last_rounds: int  # of the weights, after the first


# Joining. A pool twice as large lowers D_K by about 5%, and so does a third pass.
JOIN = Joining(pool_per_atom=3, passes=3, last_rounds=8)
JOIN_FAST = Joining(pool_per_atom=1, passes=1, last_rounds=8)
# With more pairs of a row and an atom than this, `fast` only weights rows that were drawn at random.
JOIN_FASTEST, FASTEST_PAIRS = Joining(pool_per_atom=0, passes=0, last_rounds=4), 2e7
# The most atoms in a block differ from pass to pass, and so do the cuts.
JOIN_BLOCK_ATOMS, JOIN_HEAT, JOIN_SWEEPS = (256, 368, 300), 0.04, 4
# 1 − K is stretched to this mean within a block, as long as no row's mean passes the second number.
JOIN_CONTRAST, JOIN_MOST_STRETCH = 0.3, 10.0
# Swaps end after this share of the time that is left, and leave the rest to the weights.
JOIN_TIME_SHARE = 0.8

# Weights of many atoms. Newton's method costs their cube, so more than this many are weighted by region.
MOST_FITTED_AT_ONCE = 2048
# A scale is wide if K between random rows is above this on average. This many are then weighted at once.
WIDE_SIMILARITY, MOST_BALANCED_AT_ONCE = 0.7, 10_000
# An atom keeps this share of its first weight, so that no outlying row loses the atom that covers it.
BALANCE_FLOOR = 0.02
# More landmarks make each step dearer and the steps fewer. A round ends at a step that adds this share.
BALANCE_LANDMARKS, BALANCE_STEPS, BALANCE_LEAST_GAIN = 256, 24, 1e-3

# Central rows. A wider pool and more rounds find more of them.
CENTRAL_ROWS_PER_ATOM, CENTRAL_ROUNDS = 5, 6
# The stage is skipped if the scale is this many times a row's distance to its atom, as for a summary,
CENTRAL_WIDEST_SCALE = 6.0
# or if moving every atom inwards at once costs this many N-ths.
CENTRAL_PROBE_MARGIN = 2.5
# A gain of fewer N-ths is declined, since central atoms match the data's spread less well.
CENTRAL_LEAST_GAIN = 0.25

# Covering. A row is badly covered when its typicality is below this many N-ths; more draws in more rows.
COVERED = 1.5
# k-medoids gives a second start if this share of the mass is badly covered, or the rows are this few.
MEDOIDS_UNCOVERED_SHARE, MEDOIDS_FEW_ROWS = 0.2, 500
# Supports are compared on a sample of rows, with weights fitted to this KKT residual.
COVERING_ROWS, COVERING_ROWS_PER_ATOM, COVERING_TOLERANCE = 4096, 24, 3e-2

# Small problems. More work and restarts find the optimum more often; a tighter fit tells closer swaps apart.
POLISH_WORK, POLISH_RESTARTS, POLISH_TOLERANCE = 3e7, 24, 1e-5

# Equal weights. This many atoms are annealed at a time, with their best replacements and random rows.
EQUAL_BLOCK_ROWS, EQUAL_BEST_ROWS, EQUAL_RANDOM_ROWS = 128, 512, 384
# Four times the rounds or the sweeps lowers a summary's error by about 3%.
EQUAL_ROUNDS, EQUAL_FAST_ROUNDS, EQUAL_SWEEPS, EQUAL_HEAT = 6, 2, 64, 0.3
# Above the first many, `fast` comes within a few percent. Above the second, rows are chosen by region.
EQUAL_MANY_ATOMS, MOST_EQUAL_AT_ONCE = 1000, 10_000
# The model overlooks rows far from every atom. Below these scales, in median distances, and up to these many
# atoms, the weighted search's rows are tried too. That takes 2 to 30 times as long, and can halve D_K.
EQUAL_RIVALLED = (0.4, 2048), (2.0, 16)

# Prototypes. A pass tries this many central rows and far ones for each medoid, at a pass over the data each.
PROTOTYPE_CENTRAL_ROWS, PROTOTYPE_FAR_ROWS = 4, 2
# The swaps hold the distance from each row to each medoid, so more than this many are chosen by region.
MOST_MEDOIDS_AT_ONCE = 1024
# A row is central if it is near to this many of its cell's rows.
PROTOTYPE_WITNESSES = 48
# Passes also end when one saves less than this share of the mean distance.
PROTOTYPE_PASSES, PROTOTYPE_FAST_PASSES, PROTOTYPE_LEAST_SAVING = 12, 3, 1e-3

# In mean distances. More matches each group on its own better, and the data as a whole less well.
GROUP_SEPARATION = 1.5
