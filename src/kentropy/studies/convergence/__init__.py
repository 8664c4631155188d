"""D_K from a known continuous distribution, as N and M grow."""
