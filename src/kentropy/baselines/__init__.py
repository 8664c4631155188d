"""The methods that `diverse` and `coreset` are compared with."""
