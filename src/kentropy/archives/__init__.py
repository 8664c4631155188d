"""A run in one file: writing it, with or without the data, and running it again."""
