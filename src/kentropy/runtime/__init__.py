"""Compiling, vector arithmetic, threads, whole-file writes, source hashes, and checks on arguments."""
