"""The five least alike of all 106 trees on ten nodes. Needs NetworkX."""

import networkx as nx

import kentropy as ke

trees = list(nx.nonisomorphic_trees(10))

diverse = ke.diverse(trees, 5, kernel=ke.WeisfeilerLehman(), method="exact")
for row in diverse.indices:
    print("degrees", sorted((degree for _, degree in trees[row].degree), reverse=True))
