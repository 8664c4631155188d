"""Every method on every cell of the grid, scored by many measures, with intervals and paired differences."""
