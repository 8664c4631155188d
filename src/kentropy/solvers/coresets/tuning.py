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
# On very large data, this much work sets the number of candidates instead.
CANDIDATE_WORK = 2e10
# A swap costs the square of the atoms, so larger coresets are chosen region by region, a little less well.
MOST_ATOMS_AT_ONCE = 512
# The share of a pool that goes to the best additions anywhere, and not to each atom's best replacements.
ADDITIONS_SHARE = 0.4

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
# Above this many, the rounds of `fast` come within 2% of the rest.
EQUAL_MANY_ATOMS = 1000

# Prototypes. A pass tries this many central rows and far ones for each medoid, at a pass over the data each.
PROTOTYPE_CENTRAL_ROWS, PROTOTYPE_FAR_ROWS = 4, 2
# A row is central if it is near to this many of its cell's rows.
PROTOTYPE_WITNESSES = 48
# Passes also end when one saves less than this share of the mean distance.
PROTOTYPE_PASSES, PROTOTYPE_FAST_PASSES, PROTOTYPE_LEAST_SAVING = 12, 3, 1e-3

# In mean distances. More matches each group on its own better, and the data as a whole less well.
GROUP_SEPARATION = 1.5
