"""Binding claims on amounts in several currencies: which amounts, and at which rates."""

import re
from functools import lru_cache

from ...source.text import frames
from ...source.text.calls.currencies import Rates, read_rates
from ...source.text.calls.findings import Unread
from ...source.text.documents import Figure
from ...source.text.quantities import read_currencies, same_currency
from ..reading import Fault
from .case import Case
from .grounding import Grounding
from .parts import Phrase


@lru_cache(maxsize=2)
def _read(grounding: Grounding) -> tuple[Rates, list[Figure]]:
    """A grounding's exchange rates, and its amounts of money."""
    rates, stating = read_rates(grounding.document)
    figures = grounding.document.figures
    return rates, [f for f in figures if f.quantity.currency and f not in stating and not f.total]


def is_about_currencies(case: Case) -> bool:
    """Whether the evidence is of amounts that need converting."""
    return "amounts[0]" in case.reading.spans


@lru_cache(maxsize=16)
def _named(grounding: Grounding, name: Phrase) -> list[Figure]:
    """The amount of one entry, or those of a batch."""
    if name.label is None:
        raise Unread(f"the evidence gives {name.text!a} no label")
    start, end = name.label
    label, text = grounding.text[start:end], grounding.text
    if name.text.casefold() not in (label.casefold(), f"the {label.casefold()}"):
        raise Fault(f"the claim names {name.text!a}, and its label is {label!a}")
    _, amounts = _read(grounding)
    if table := grounding.table_at(start):
        rows = [
            row
            for row in table.data_rows
            if label in (cell.text for cell in row.cells)
            or row.headings[-1][0] <= start < row.headings[-1][1]
        ]
        return [figure for row in rows for figure in row.figures.values() if figure in amounts]
    if text[start - 1 : start] in ("", "\n") and _is_batch(grounding, start, end):
        end = text.find("\n\n", start) % (len(text) + 1)
    else:
        start, end = grounding.sentence_at(start)
    return [figure for figure in amounts if start <= figure.quantity.start < end]


def _is_batch(grounding: Grounding, start: int, end: int) -> bool:
    """A batch is named by the first sentence of its paragraph, which has no amount itself."""
    _, amounts = _read(grounding)
    _, last = grounding.sentence_at(start)
    return not any(end <= figure.quantity.start < last for figure in amounts)


def _all_named(case: Case, names: list[Phrase]) -> list[Figure]:
    figures = [figure for name in names for figure in _named(case.grounding, name)]
    if not figures:
        raise Unread("the reader finds no amounts for the claim's names")
    return figures


def _target(case: Case) -> str:
    """The currency that the claim converts into."""
    codes = {code for quote in case.parts.quotes for code in _currencies(quote)}
    if len(codes) != 1:
        raise Unread("the claim names no one currency to convert into")
    code = codes.pop()
    if all(common != code for _, common in _read(case.grounding)[0]):
        raise Fault(f"the claim converts into {code}, and the grounding has no rates into that")
    return code


@lru_cache(maxsize=1024)
def _currencies(quote: str) -> tuple[str, ...]:
    """The currency that a quote is, if it is nothing else."""
    found = read_currencies(quote).items()
    return tuple(code for code, spans in found if spans[0] == (0, len(quote)))


def _check_rates(case: Case) -> None:
    """Each amount's currency must be its own, and its rate the grounding's or really missing."""
    reading, target = case.reading, _target(case)
    signs = read_currencies(reading.text("claimed", "claim")) if "claimed" in reading.spans else ()
    if not all(same_currency(sign, target) for sign in signs):
        raise Fault(f"the claim converts into {target}, and its value is in another currency")
    rates, _ = _read(case.grounding)
    figures = case.grounding.figures(reading, "amounts")
    for at, (figure, rate) in enumerate(zip(figures, reading.rates(len(figures)), strict=True)):
        currency = figure.quantity.currency
        if reading.text(f"currencies[{at}]") != currency:
            raise Fault(f"currencies[{at}] is not {currency}, in which amounts[{at}] is printed")
        due = "1" if currency == target else rates.get((currency, target), "")
        if rate != due:
            raise Fault(
                f"the rate of {currency} into {target} is {due or 'not given'}, "
                f"and the evidence has {rate or 'none'}"
            )


def lot(case: Case) -> None:
    """All the amounts that a claim names."""
    case.expect("amounts", _all_named(case, case.parts.names))
    _check_rates(case)


def extreme(case: Case) -> None:
    """The same, where each amount's name must stand beside it."""
    lot(case)
    for at, figure in enumerate(case.grounding.figures(case.reading, "amounts")):
        text, span = case.reading.locate(f"names[{at}]")
        name = Phrase(text[span.start : span.end], (span.start, span.end))
        if _named(case.grounding, name) != [figure]:
            raise Fault(f"names[{at}] is not the name of amounts[{at}]")


def gap(case: Case) -> None:
    """The amount that is said to be the greater, and then the other."""
    names = case.parts.names.copy()
    base = names.pop(frames.base_of(case.parts.outline))
    figures = _all_named(case, [*names, base])
    is_below = frames.direction_of(case.parts.outline) < 0
    case.expect("amounts", figures[::-1] if is_below else figures, ordered=True)
    _check_rates(case)


def share(case: Case) -> None:
    """One amount, and then the others of the total that it is a share of."""
    names = case.parts.names
    whole = frames.whole_of(re.sub(r"N(?:, N)* and N", "N", case.parts.outline))
    part, others = (names[0], names[1:]) if whole else (names[-1], names[:-1])
    case.expect("amounts[0]", _all_named(case, [part]))
    case.expect("amounts", _all_named(case, others))
    _check_rates(case)


def unrated(case: Case) -> None:
    """One of the amounts that the claim names is in a currency that has no rate."""
    rates, _ = _read(case.grounding)
    currency, target = case.reading.text("currency"), _target(case)
    figures = _all_named(case, case.parts.names)
    if all(figure.quantity.currency != currency for figure in figures):
        raise Fault(f"no amount that the claim names is in {currency}")
    if currency == target or (currency, target) in rates:
        raise Fault(f"the rate of {currency} into {target} is not missing")


def is_about_one_amount(case: Case) -> bool:
    """Whether the evidence has an amount's own currency, as a look-up of one does."""
    return "own_currency" in case.reading.spans


def amount(case: Case) -> None:
    """The one amount that a claim names, in the currency in which it is printed."""
    figures = _all_named(case, case.parts.names)
    case.expect("actual", figures)
    currency = case.reading.text("own_currency", "claim")
    if currency != figures[0].quantity.currency:
        raise Fault(f"the claim is in {currency}, and actual in {figures[0].quantity.currency}")
