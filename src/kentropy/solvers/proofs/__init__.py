"""What the exact solvers share: the tie rule, the work allowance and the parallel tree search."""
