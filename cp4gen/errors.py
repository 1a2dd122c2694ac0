"""What cp4gen raises, and warns of, when data or settings will not do."""


class InputError(ValueError):
    """A refusal of a user's data or settings. The message names the cause and the remedy."""


class CP4GenWarning(UserWarning):
    """The result is valid, but is unlikely to be what was wanted."""
