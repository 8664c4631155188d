"""One folder a study, with its declaration, tables, figures, captions, claims and audit checks."""
