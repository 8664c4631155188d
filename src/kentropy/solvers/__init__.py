"""From a checked problem to its rows. Nothing here knows of files or frames."""
