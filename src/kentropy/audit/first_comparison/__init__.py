"""Checks of the comparison as release 0.1 stored it: by solver seed, at each ℓ, and with no draws."""

from kentropy.audit.first_comparison import runs, summaries

CHECKS = summaries.CHECKS | {"comparison": runs.check_runs}
