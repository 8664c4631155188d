"""Search results that are relevant, without the same question asked twice."""

import kentropy as ke

results = {
    "how do I descale the kettle": 0.92,
    "how do I descale the kettle safely": 0.91,
    "how do I descale my kettle": 0.90,
    "white flakes in boiled water": 0.81,
    "vinegar or citric acid for limescale": 0.78,
    "lid will not close": 0.30,
}
texts = list(results)

for row in ke.diverse(texts, 3, kernel=ke.Tfidf(), quality=list(results.values())).indices:
    print(texts[row])
