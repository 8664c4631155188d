"""Tables in, figures out; one module a figure."""
