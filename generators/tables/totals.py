"""Finding totals by their arithmetic: entries that their neighbours add up to, in every period."""

import re
from decimal import Decimal

from .series import Entry, Series

# Small numbers add up by chance, so a total that is not called one needs this many digits.
_PROOF_DIGITS = 6
_MOST_ADDENDS = 60
_TOTAL = re.compile(r"total\b", re.IGNORECASE)
_WHOLE = re.compile(r"^(?:all|overall|world|sum|summe|(?:ins)?gesamt\w*)\b", re.IGNORECASE)


def find_totals(series: Series) -> None:
    """Fill in the `addends` and `within` of a series' entries."""
    uncounted = _gather(series.entries, called_only=series.members)
    # A total may also stand before its parts.
    if any(_is_called_total(entry) and not entry.addends for entry in uncounted):
        _gather(uncounted[::-1], called_only=True)


def _gather(entries: list[Entry], *, called_only: bool) -> list[Entry]:
    """Give each total the entries just before it, and return those that are in no total."""
    uncounted: list[Entry] = []
    for entry in entries:
        may_be_total = not entry.addends and (_is_called_total(entry) or not called_only)
        if may_be_total and (count := _addend_count(entry, uncounted[-_MOST_ADDENDS:])):
            entry.addends = uncounted[-count:]
            del uncounted[-count:]
            covered = entry.addends.copy()
            for addend in covered:
                addend.within.append(entry)
                covered += addend.addends
        uncounted.append(entry)
    return uncounted


def _is_called_total(entry: Entry) -> bool:
    return _is_surely_total(entry) or _WHOLE.search(entry.head.text) is not None


def _is_surely_total(entry: Entry) -> bool:
    """A row "All" may be an average, so it is no total for repeating the row above it."""
    return not entry.head.text or _TOTAL.search(entry.head.text) is not None


def _addend_count(total: Entry, before: list[Entry]) -> int:
    """How many of the last entries add up to this one, or 0."""
    given, called = total.given, _is_called_total(total)
    digits = sum(len(figure.plain.strip("-0.")) for figure in given)
    if not given or not (called or (digits >= _PROOF_DIGITS and len(given) > 1)):
        return 0
    step = Decimal(10) ** -max(figure.places for figure in given)
    left = {period: figure.value for period, figure in total.figures.items()}
    nearly = 0
    for count, entry in enumerate(reversed(before), 1):
        for period in left.keys() & entry.figures.keys():
            left[period] -= entry.figures[period].value
        miss = max(map(abs, left.values()))
        if not miss and (count > 1 or _is_surely_total(total)):
            return count
        # Each addend may have been rounded.
        is_sure = digits >= (3 if called else 3 * _PROOF_DIGITS)
        if is_sure and count > 1 and miss <= step * (count // 2):
            nearly = nearly or count
    return nearly
