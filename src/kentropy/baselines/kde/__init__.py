"""The smoothed coreset: a kernel density estimate on a few rows."""
