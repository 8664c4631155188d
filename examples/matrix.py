"""Any distance matrix: here, between hours of the day, where 23:00 is next to 00:00."""

import numpy as np

import kentropy as ke

hours = np.array([0, 1, 2, 6, 7, 8, 9, 12, 13, 17, 18, 23])
apart = np.abs(hours[:, None] - hours)
distances = np.minimum(apart, 24 - apart)

coreset = ke.coreset(np.arange(len(hours)), 3, kernel=ke.Distances(distances))
print("Hours:", hours[coreset.indices], "weights:", coreset.weights.round(2))
