"""Label only 50 digits, and train on those."""

from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import kentropy as ke

X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)

for name, (rows, labels) in {
    "the first 50": (X[:50], y[:50]),
    "a coreset of 50": ke.CoresetSelector(50).fit_resample(X, y),
}.items():
    accuracy = LogisticRegression(max_iter=1000).fit(rows, labels).score(X_test, y_test)
    print(f"Trained on {name}: {accuracy:.1%} correct")
