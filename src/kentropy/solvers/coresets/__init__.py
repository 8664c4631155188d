"""At most N weighted rows with the lowest divergence D_K."""
