"""Showing users' text to a person, without letting it steer the terminal."""

import re
import sys

_CONTROLS = re.compile(
    "["
    r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # C0, DEL and C1
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # marks and overrides of direction
    r"\u2028\u2029"  # line and paragraph separators
    r"\ud800-\udfff"  # the bytes of a file name that is not UTF-8
    "]"
)


def escaped(text: str) -> str:
    r"""`text` with control and direction characters spelled as `\u001b`. Tabs and newlines stay.

    That spelling is JSON's too, so a JSON text stays valid and parses to the same value.
    """
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def note(text: str) -> None:
    """Tell the person at the terminal something, on standard error."""
    print(escaped(text), file=sys.stderr, flush=True)
