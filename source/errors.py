"""The two ways in which a command stops without a traceback."""


class InputError(Exception):
    """Bad usage or input (exit status 2). The message names place, cause and way out."""


class CheckError(Exception):
    """A check failed, or the work could not be finished (exit status 1). One problem a line."""
