"""Keep the first of each set of near-duplicates, and see what the others duplicate."""

import kentropy as ke

posts = [
    "The north bridge is closed until Friday",
    "Lost: a grey cat near the library",
    "the north bridge is CLOSED until Friday!!",
    "Reminder: the north bridge is closed until Friday",
    "Choir practice moves to the hall",
]

kept = ke.diverse(posts, kernel=ke.Tfidf(), min_distance=0.7)
for row, pick in enumerate(kept.assign().pick):
    print("keep" if row == pick else f"as {pick}", posts[row])
