"""The user's own methods and kernels: which files they are made of, and loading them."""
