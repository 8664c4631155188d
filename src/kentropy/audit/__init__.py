"""A slow, plain re-computation of a results folder. It shares no code with the kernels, scores or solvers."""
