"""Other libraries at their best settings, and plain NumPy where there is none.

Each function imports what it needs itself, since some are timed as whole processes.
"""
