"""The one error that users are meant to see."""


class InputError(ValueError):
    """The `ValueError` for input that cannot be used. Its message is one plain sentence that names the cause.

    Examples
    --------
    >>> from explorer_core import cluster
    >>> cluster([1, 2], k=3)
    Traceback (most recent call last):
    explorer_core.errors.InputError: k is 3, but the data has only 2 distinct points.
    """
