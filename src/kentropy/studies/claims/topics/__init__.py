"""One module a topic, each with `claims()`. They import nothing heavy: the Snakefile loads them."""
