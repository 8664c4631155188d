"""Which rows are typical of a density: neither much less nor much more likely than its samples."""
