"""The error of work that could not finish."""

from ...source.errors import CheckError


class Stopped(CheckError):
    """The work was cut short, through no fault of the rows."""
