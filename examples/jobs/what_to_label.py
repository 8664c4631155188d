"""The items on which two models disagree most. The command takes the same predictions as one file a model."""

import numpy as np
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import kentropy as ke

flowers, species = load_iris(return_X_y=True)
models = [model.fit(flowers[::10], species[::10]) for model in (GaussianNB(), KNeighborsClassifier(3))]

disagreement = ke.jensen_shannon([model.predict_proba(flowers) for model in models])
print("label next:", np.argsort(-disagreement)[:5])
