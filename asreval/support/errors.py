"""The errors that users are meant to see."""


class AsrevalError(Exception):
    """Bad input or a failed run. The message names the cause and stands without a traceback."""


class UsageError(AsrevalError):
    """Options that are wrong whatever the data holds."""
