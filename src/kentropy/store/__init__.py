"""The stored formats: where results lie, and samples, selections, tables and provenance records."""
