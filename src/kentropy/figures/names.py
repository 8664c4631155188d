"""What a reader sees in place of a name from the code."""

import re
from collections.abc import Mapping

_NAMES = {
    "diverse-batch": "JSD, diverse batch",
    "dpp": "k-DPP",
    "dpp_greedy": "Greedy DPP",
    "essay": "Worked example",
    "farthest_point": "Farthest point",
    "heavy_tails_10d": "Heavy tails, 10-D",
    "jsd": "JSD",
    "k_means": "k-means",
    "k_medoids": "k-medoids",
    "kde": "KDE, cross-validated",
    "kde_in_sample": "KDE, in sample",
    "l1_laplace": "L1 Laplace",
    "matern": "Matérn 3/2",
    "matern:0.5": "Matérn 1/2",
    "matern:1.5": "Matérn 3/2",
    "matern:2.5": "Matérn 5/2",
    "mixture_1d": "Mixture, 1-D",
    "mixture_2d": "Mixture, 2-D",
    "mmd": "MMD",
    "n": "N",
    "texts": "Generated texts",
    "tfidf": "TF-IDF",
    "vote-entropy": "Vote entropy",
}
# How a data set with lists or draws names its samples: `cloud_size-200_draw-0`.
_SWEPT = re.compile(r"(.+?)(_(?:size|dimension|components|freedom|kernel|draw)-.+)")


def readable_name(code: object, names: Mapping[str, str]) -> str:
    """The user's name for it, or else ours, or else its words. A name with capitals keeps its own."""
    text = str(code)
    if text in names or text in _NAMES:
        return names.get(text, _NAMES.get(text, text))
    if swept := _SWEPT.fullmatch(text):
        settings = re.sub(r"_([a-z]+)-", r", \1 ", swept[2])
        return readable_name(swept[1], names) + settings.replace("_", " ")
    words = text.replace("_", " ")
    return words.capitalize() if words.islower() and words[:2].isalpha() else words
