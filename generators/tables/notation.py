"""Finding how a table writes its numbers, and respelling them as 1,234.5.

One cell may read two ways, as 1.204 does. The table as a whole must settle it.
"""

import re
from decimal import Decimal

from .extract import Extract
from .figures import NUMBER
from .grid import Cell, Unreadable

_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACED = r"[0-9]{1,3}(?:['’\s][0-9]{3})+"
_INDIAN = r"[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}"
_NOTATIONS = {
    ".": re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+|{_INDIAN}|{_SPACED})"
        r"(?:\.(?P<decimals>[0-9]+))?"
    ),
    ",": re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+|{_SPACED})(?:,(?P<decimals>[0-9]+))?"
    ),
}
# From 1E+11 up, a spreadsheet saves only the first digits of a number, so those stay unread.
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]+)?[eE][-+]?(?:0?[0-9]|10)")
_FLOAT_DIGITS = 15


def respell_numbers(cells: list[Cell], extract: Extract) -> bool:
    """Rewrite these cells in place. Returns whether they had decimal commas or points as groups.

    Raises Unreadable if the notation is mixed or in doubt.
    """
    numbers = [
        (cell, found)
        for cell in cells
        if not cell.text.isdigit() and (found := NUMBER.fullmatch(cell.text))
    ]
    mark = _decimal_mark(numbers, extract)
    for cell, found in numbers:
        before, after = found["before"], found["after"]
        # Some ledgers put the minus last, but "120.-" and "120,-" have no sign.
        if after == "-" and not before:
            before, after = "-", ""
        after = re.sub(r"\s", " ", after)
        cell.text = before + _respelled(found["digits"], mark) + after
    return mark == ","


def _decimal_mark(numbers: list[tuple[Cell, re.Match[str]]], extract: Extract) -> str:
    witnesses: dict[str, Cell] = {}
    doubtful: dict[str, Cell] = {}
    for cell, found in numbers:
        digits = found["digits"]
        marks = [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(digits)]
        if len(marks) == 1:
            witnesses.setdefault(marks[0], cell)
        elif _EITHER.fullmatch(digits):
            doubtful.setdefault(digits[-4], cell)
    if len(witnesses) > 1:
        point, comma = witnesses["."], witnesses[","]
        raise Unreadable(
            f"{point.place}, {point.text!r}, and {comma.place}, {comma.text!r}, are in two "
            "notations; write all figures with one decimal mark"
        )
    if witnesses:
        return next(iter(witnesses))
    unsettled = doubtful.get(".") or (doubtful.get(",") if extract.semicolons else None)
    if unsettled and not extract.decimal_mark:
        raise Unreadable(
            f"{unsettled.place}, {unsettled.text!r}, may be thousands or a decimal, and no other "
            "figure settles it; leave out thousands separators, or give a decimal one more digit"
        )
    return "."


def _respelled(digits: str, mark: str) -> str:
    if _EXPONENT.fullmatch(digits):
        return _without_noise(f"{Decimal(digits):f}")
    found = _NOTATIONS[mark].fullmatch(digits)
    if not found:
        return digits
    whole = re.sub(r"[.'’\s]", ",", found["whole"])
    if not found["decimals"]:
        return whole
    return _without_noise(f"{whole or 0}.{found['decimals']}")


def _without_noise(number: str) -> str:
    """0.49699999999999994 is how a program prints the float that is nearest to 0.497."""
    if "," in number or len(number.replace(".", "").lstrip("0")) <= _FLOAT_DIGITS:
        return number
    if not re.search(r"\.[0-9]*(?:0{6}|9{6})[0-9]{1,3}$", number):
        return number
    return f"{Decimal(f'{float(number):.{_FLOAT_DIGITS - 2}g}'):f}"
