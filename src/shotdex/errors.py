"""Errors that are the user's to mend."""


class UserError(Exception):
    """A mistake in the input or settings. Its message is one line that names the cause."""


class MediaError(UserError):
    """A file that cannot be read as media."""
