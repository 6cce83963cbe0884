"""A row's evidence, re-read from its text."""


class Reading:
    pass
