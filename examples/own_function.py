"""Your own function: names by edit distance. The command can use it too, as own_function.py:edits."""

from pathlib import Path

import kentropy as ke


def edits(one: str, other: str) -> int:
    """The fewest insertions, deletions and substitutions that turn one string into the other."""
    above = list(range(len(other) + 1))
    for row, letter in enumerate(one, 1):
        costs = [row]
        for column, other_letter in enumerate(other):
            costs.append(min(costs[-1] + 1, above[column + 1] + 1, above[column] + (letter != other_letter)))
        above = costs
    return above[-1]


if __name__ == "__main__":
    names = (Path(__file__).parent / "data" / "names.txt").read_text().split()
    coreset = ke.coreset(names, 5, kernel=ke.Custom(distance=edits))
    for row, weight in zip(coreset.indices, coreset.weights, strict=True):
        print(f"{weight:.0%}  {names[row]}")
