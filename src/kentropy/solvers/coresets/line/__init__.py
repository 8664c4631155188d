"""Coresets for the Laplace kernel on a line, where D_K is a sum over links between consecutive atoms."""
