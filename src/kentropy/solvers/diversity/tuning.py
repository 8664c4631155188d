"""Every number that trades the diversity search's time against its redundancy. None affects what is proved.

A *slot* is one of the N positions that chosen rows fill. Work is counted in rough nanoseconds of one core.
To retune, change one number and run `make bench ARGS=diversity`: choose on the clustered inputs, and keep
the change only if the Swiss roll and the skewed data agree.
"""

from typing import NamedTuple


class Round(NamedTuple):
    """More of any count finds a lower redundancy. A pool's cost grows as the square of its size."""

    heat: float  # the first temperature, relative to what a row adds to the redundancy
    sweeps: int  # visits to each slot
    nearby: int  # pooled replacements near each chosen row
    elsewhere: int  # pooled rows from the emptiest regions, for each chosen row
    everything: bool  # whether to rate every row, and not just the contenders


FAST = Round(heat=0.4, sweeps=4, nearby=2, elsewhere=1, everything=True)
ANNEALING = Round(heat=4.0, sweeps=14, nearby=4, elsewhere=1, everything=True)
DESCENT = Round(heat=0.0, sweeps=10, nearby=4, elsewhere=1, everything=True)
# Up to this many rounds cool from ANNEALING's heat to LAST_HEAT, as far as WORK pays for them.
ANNEALING_ROUNDS, LAST_HEAT, WORK = 11, 0.7, 4e10
# Every row is rated once in this many rounds. In between, only this many contenders for each slot are.
FULL_RATING_EVERY, CONTENDERS = 4, 32
# Fewer slots than this get wider pools and longer anneals for the same time.
FEW_SLOTS = 64
# More slots than this take turns, the others being held still, so that a pool's block stays small.
MOST_SLOTS = 384
LEAST_POOL = 256
# Noise on the ratings, in nats. Without it, a slot's best replacements would all be neighbours of each other.
RATING_NOISE = 3.0
# The temperature gains this share of the spread of the quality scores.
QUALITY_HEAT = 0.1
# Quality scores leave fewer good subsets to choose between, so further annealing rounds gain little.
QUALITY_ROUNDS = 3
# From this -log K at the closest pair, `fast` rates a row by its nearest neighbours alone.
STEEP = 8

# A step of less work than this runs to its end, whatever the time limit.
BRIEF_WORK = 3e8

# The search swaps on a graph if it chooses MANY_ROWS or more, no row's sum of K to the others reaches LINEAR,
# and a typical one has at most MOST_NEIGHBOURS whose K is within LEAST_REACH nats of the closest pair's.
# To retune what follows, run `make bench ARGS=many_diverse`.
MANY_ROWS, LINEAR, MOST_NEIGHBOURS, LEAST_REACH = 1025, 1e-2, 32, 4.0
# The graph holds the pairs within REACH nats of the closest, as far as a mean of MOST_DEGREE a row allows.
REACH, MOST_DEGREE = 8.0, 128
# Where that is not even LEAST_REACH, the pool shrinks, down to about this many rivals for each chosen row.
FEWEST_RIVALS = 0.25
# Here `elsewhere` counts all pooled rivals for each chosen row, and `nearby` is the most from one cell.
GRAPH_FAST = Round(heat=0.4, sweeps=10, nearby=6, elsewhere=1, everything=True)
GRAPH = Round(heat=1.0, sweeps=80, nearby=12, elsewhere=3, everything=True)
# Up to this many rounds run, as far as the work pays for them, until one removes a smaller share than this.
GRAPH_ROUNDS, GRAPH_WORK, LEAST_GAIN = 6, 6e9, 0.005
# A round cools to this heat, and ends with so many sweeps at none.
GRAPH_LAST_HEAT, QUENCHES = 0.05, 6
# As RATING_NOISE. It varies the pool from round to round.
GRAPH_NOISE = 0.5
# At the default scale, a pair costs extra if this share of the chosen rows have no neighbour as near.
KNEE = 0.98
