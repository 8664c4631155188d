"""A training set and a test set that both resemble the data, class by class."""

from sklearn.datasets import load_wine

import kentropy as ke

wines, classes = load_wine(return_X_y=True, as_frame=True)

train = ke.coreset(wines, 0.8, equal_weights=True, groups=classes)
for name, rows in ("train", train.indices), ("test", train.rest):
    print(f"{name}: {len(rows)} wines, mean alcohol {wines.alcohol.iloc[rows].mean():.2f}")
