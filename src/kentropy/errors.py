"""The one exception that blames the user."""


class InputError(ValueError):
    """Data, arguments or a config that cannot be used. Any other exception is a bug."""
