"""The one error that the lab reports without a traceback."""


class LabError(Exception):
    """Its text says what went wrong, and what to do about it."""
