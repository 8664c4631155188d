"""Every method on every draw of each data set, scored on held-out rows, paired by draw, and ranked."""
