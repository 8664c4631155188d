"""The pipeline's data sets: generated, bundled with a package, or read from a file."""
