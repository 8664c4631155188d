"""Parameters in, tidy tables out; one module a study."""
