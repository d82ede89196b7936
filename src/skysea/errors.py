"""The one error that users see without a traceback."""


class InputError(ValueError):
    """A file, option or setting cannot be used. The message names the cause."""
