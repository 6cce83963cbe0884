"""Each row's unit. A table's "in millions" does not reach its per-share rows, its percentages or its counts."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..page import Fact
from .figures import MAX_PLACES, Stated, without_unit
from .layout import Head, Layout
from .naming import MONEY
from .series import Entry, Series

_MONEY = re.compile(rf"\b(?:{MONEY}|results?)(?![a-z])", re.IGNORECASE)
_AMOUNT = re.compile(rf"{_MONEY.pattern}|\b(?:amount|balance|price|total|value)\b", re.IGNORECASE)
_PER = re.compile(
    r"\bper\b(?! ?cent)|\b[ED]PS\b|\bprice\b(?<!fixed price)|\((?:cents|pence|p)\)", re.IGNORECASE
)
_PER_SHARE = re.compile(
    r"\bper (?:\w+ ){0,2}share\b|\b[ED]PS\b|\((?:cents|pence|p)\)", re.IGNORECASE
)
_PERCENT = re.compile(r"(?<![0-9] )(?<![0-9])%|\bper ?cent(?:age)?\b", re.IGNORECASE)
_OTHER = re.compile(
    r"\b(?:number|no\.|count|shares|units|volumes?|days|hours|employees|headcount|staff|stores|tonnes|tons|ratios?"
    r"|times|multiple|cover(?:age)?|margins?|rates?|yield|return on|growth|index)\b(?! costs?\b| expenses?\b)|\(x\)"
    r"|(?:\bto |/ ?)(?:\w+ )?(?:ebitda?|equity|capital|assets|sales|revenues?|earnings)$",
    re.IGNORECASE,
)
_OPEN_SCALE = re.compile(r"\bexcept|\bunless", re.IGNORECASE)


class Measure(Struct, frozen=True):
    """Rows of one measure may be added and compared. One that is `alone` is compared only with itself."""

    kind: Literal["amount", "alone", "rate"]
    currency: str = ""
    scale: int = 1
    #: As a column of units gives it: "kg".
    measured: str = ""


def measure_entries(layout: Layout, series: Series) -> dict[Entry, tuple[Measure, Fact | None]]:
    """With the words that state the scale. Rows whose unit is in doubt are left out, and the layout says why."""
    wider = series.heads[0].unit | layout.unit
    entries = [entry for entry in series.entries if entry.given]
    symbols = {figure.symbol for entry in entries for figure in entry.given} - {""}
    # Where some rows are plainly money or plainly not, the others may be either.
    # A column that names its own measure is in doubt only if a unit for the whole table might not reach it.
    apart = series.name and not (layout.unit.scale or layout.unit.currency)
    texts = [head.text for head in (layout.rows if apart else layout.rows + layout.columns)]
    mixed = any(_MONEY.search(text) or _OTHER.search(text) or _PER.search(text) for text in texts)
    mixed = mixed or bool(_OPEN_SCALE.search(layout.remarks))
    measures: dict[Entry, tuple[Measure, Fact | None]] = {}
    after_percent = False
    for entry in entries:
        measure = _measure(entry, series, layout, wider, symbols, mixed, after_percent)
        if isinstance(measure, str):
            layout.left_out.append(f"{entry.head}: {measure}")
        elif measure[0].kind == "rate":
            measures[entry] = measure
        elif doubt := _doubt_of_unit_column(entry.head, series, layout, wider):
            layout.left_out.append(f"{entry.head}: {doubt}")
        else:
            measures[entry] = (
                replace(measure[0], measured=(entry.head.measured or "").casefold()),
                measure[1],
            )
        after_percent = any(f.percent for f in entry.given) or (
            after_percent and isinstance(measure, str)
        )
    return measures


def _doubt_of_unit_column(head: Head, series: Series, layout: Layout, wider: Stated) -> str:
    """A bond's currency stands beside its worth in euros, and a price's beside the quantity bought."""
    if head.measured is None:
        return ""
    if not head.measured:
        return "its unit is not given"
    if head.section:
        wider = head.section.unit | wider
    other_currency = wider.currency not in ("", head.unit.currency)
    if other_currency or (wider.scale and without_unit(head.measured)):
        return "its own unit is not the table's"
    one_of_several = series.name and len(layout.columns) > 1 and not _AMOUNT.search(series.name)
    if one_of_several and (head.unit.currency or head.unit.scale):
        return f"its unit may not be that of {series.heads[0]}"
    return ""


def _measure(
    entry: Entry,
    series: Series,
    layout: Layout,
    wider: Stated,
    symbols: set[str],
    mixed: bool,
    after_percent: bool,
) -> tuple[Measure, Fact | None] | str:
    head, given = entry.head, entry.given
    section = head.section.printed if head.section else ""
    words = f"{series.name} {head.printed}"
    own = {figure.symbol for figure in given} - {""}
    if max(figure.places for figure in given) > MAX_PLACES:
        return f"more than {MAX_PLACES} decimals"
    if len(own) > 1 or len({figure.scale for figure in given}) > 1:
        return "its figures differ in currency or scale"
    summed = bool(entry.within or entry.addends)
    if any(figure.percent for figure in given) or (
        _PERCENT.search(head.printed) and not own and not summed
    ):
        uniform = len({(figure.places, figure.percent) for figure in given}) == 1
        return (Measure("rate"), None) if uniform else "its percentages are not written alike"
    small = not own and all(abs(figure.value) <= 100 for figure in given)
    remarks = re.sub(r"(?i)except.*", "", layout.remarks)
    if small and (after_percent or _PERCENT.search(f"{section} {remarks}")):
        return "its figures may be percentages"

    symbol = next(iter(own), "")
    if given[0].scale > 1:
        return Measure("amount", symbol, given[0].scale), None
    near = head.unit | (head.section.unit if head.section else Stated())
    unit = near | wider
    if symbol and unit.currency[-1:] in tuple("$€£¥") and symbol != unit.currency[-1]:
        return f"its figures are in {symbol}, but the table says {unit.currency}"
    if _PER.search(words) or _PER.search(section):
        decimals = any(figure.places for figure in given)
        exempt = _PER_SHARE.search(f"{words} {section}") and decimals
        if (
            head.unit.scale
            or not unit.scale
            or exempt
            or (_PER.search(words) and "except" in layout.remarks)
        ):
            return Measure("alone", symbol, head.unit.scale or 1), head.unit.note
        return "the table's scale may not apply to it"
    if not (symbol or unit.currency) and len(symbols) > 1:
        return "the table has several currencies"
    currency = symbol or unit.currency or next(iter(symbols), "")
    if head.unit.scale:
        return Measure(
            "amount" if symbol or head.unit.currency else "alone",
            symbol or head.unit.currency,
            unit.scale,
        ), unit.note
    if not currency and not unit.scale:
        unlike = mixed and not summed and not _MONEY.search(series.name)
        return Measure(
            "alone" if unlike and (_OTHER.search(words) or not _MONEY.search(words)) else "amount"
        ), None
    # Rows that add up share a unit, so one of them can vouch for the rest.
    top = (entry.within or [entry])[-1]
    kin = [other for other in series.entries if other is top or top in other.within]
    signed = any(figure.symbol for other in kin for figure in other.given)
    monetary = any(
        _MONEY.search(text := f"{series.name} {o.head.text}") and not _OTHER.search(text)
        for o in kin
    )
    counted = _OTHER.search(f"{section} {series.name}") or all(
        _OTHER.search(o.head.text) for o in kin if o.head.text
    )
    if mixed and not signed and not head.unit.currency and (counted or not (monetary or summed)):
        return "it may not be in the table's unit"
    return Measure("amount", currency, unit.scale or 1), unit.note
