"""The config's `paper` section: quoted numbers, chosen tables and the PDF."""
