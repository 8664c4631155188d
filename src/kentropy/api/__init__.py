"""The door: users' objects become a space and a problem, and a solution becomes a `Selection`."""
