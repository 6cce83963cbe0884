"""What a claim about amounts in several currencies means: which amounts, at which rates."""

import re
from itertools import pairwise

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import RELATIONS
from ..quantities import read_currencies, same_currency
from ..words import read_words, stems_of
from .findings import Choice, Unread
from .naming import mention

SAYS = RELATIONS["converting"] | RELATIONS["sum"] | RELATIONS["largest"] | RELATIONS["smallest"]

_EQUALS = re.compile(r" ?(?:=|:|(?:is|was) (?:worth |equal to )?|equals|buys|converts to) ?")
_PER = re.compile(r" ?(?:per|for each|to the|/) ?(?:one |1 )?")

_MOST_LISTS = 8

#: By the currency that is converted and the one that it is converted into.
Rates = dict[tuple[str, str], str]


def read_rates(document: Document) -> tuple[Rates, set[Figure]]:
    """The exchange rates that a document gives, and the figures that state them."""
    text = document.text
    rates: Rates = {}
    stating: set[Figure] = set()
    for first, second in pairwise(document.figures):
        one, other = first.quantity, second.quantity
        is_pair = one.currency and other.currency and one.currency != other.currency
        if is_pair and _EQUALS.fullmatch(text, one.end, other.start):
            stating |= {first, second}
            one, other = (other, one) if other.value == 1 else (one, other)
            if one.value == 1:
                rates[one.currency, other.currency] = other.printed
    for figure in document.figures:
        if pair := _quoted_pair(text, figure):
            rates[pair] = figure.quantity.printed
            stating.add(figure)
    return rates, stating


def _quoted_pair(text: str, figure: Figure) -> tuple[str, str] | None:
    """As in "0.09 EUR per NOK", or a row "NOK" under "EUR per unit"."""
    quantity = figure.quantity
    if per := _PER.match(text, quantity.end):
        after = read_currencies(text[per.end() : per.end() + 16])
        foreign = [code for code, spans in after.items() if spans[0][0] == 0]
        if text.startswith("unit", per.end()):
            foreign = list(read_currencies(text[figure.row : quantity.start][-24:]))[-1:]
        return (foreign[0], quantity.currency) if foreign and quantity.currency else None
    if not re.search(r"(?i)\bper\b|\brate\b", figure.column.text):
        return None
    foreign, common = read_currencies(figure.item.text), read_currencies(figure.column.text)
    is_inverse = re.search(r"per (?:1 )?[A-Z]{3}", figure.column.text)
    if len(foreign) == len(common) == 1 and not is_inverse:
        return min(foreign), min(common)
    return None


def baskets(statement: Statement, document: Document) -> list[Choice]:
    """The amounts that the claim means, with their rates, and the one that it singles out."""
    if len({figure.quantity.currency for figure in document.figures} - {""}) < 2:
        raise Unread("the grounding has no amounts in two currencies")
    rates, stating = read_rates(document)
    named_currencies = read_currencies(statement.claim.text)
    common = _common_currency(set(named_currencies), rates)
    amounts = [
        figure
        for figure in document.figures
        if figure.quantity.currency and figure not in stating and not figure.total
    ]
    named = mention(statement, SAYS).words
    lists = _lists(document, amounts)
    members = [figure for figures, _ in lists for figure in figures]
    items = _named_items(list(dict.fromkeys(members)), statement)
    listed = list(items) if len(items) > 1 else []
    scored = [(len(words & named) - 0.1 * len(words - named), found) for found, words in lists]
    scored = [(0, listed)] if listed else sorted(scored, key=lambda pair: -pair[0])[:_MOST_LISTS]
    singled_out = [item for item, times in items.items() if times > 1 or not listed]
    context = frozenset[str]().union(*(words for _, words in lists))
    context |= {stem for table in document.tables for at in table.columns for stem in at.words}
    spans = [span for code, found in named_currencies.items() for span in found]
    return [
        Choice(
            score=score,
            figures=tuple(figures),
            explained=tuple(spans),
            context=context if listed else context - _other_names(lists, figures),
            group=True,
            dated=False,
            rates=tuple(_rate(figure.quantity.currency, common, rates) for figure in figures),
            singled_out=_index(figures, singled_out),
            currency=common,
        )
        for score, figures in scored
        if set(singled_out) <= set(figures)
    ]


def _common_currency(named: set[str], rates: Rates) -> str:
    targets = {common for _, common in rates}
    if len(named) > 1:
        named = named - {"$"}
    if len(named) > 1 or (not named and len(targets) != 1):
        raise Unread("the claim names no one currency to convert into")
    meant = [target for target in targets if all(same_currency(target, code) for code in named)]
    return meant[0] if len(meant) == 1 else min(named)


def _rate(currency: str, common: str, rates: Rates) -> str:
    quoted = (
        rate for (foreign, into), rate in rates.items() if (foreign, into) == (currency, common)
    )
    return next(quoted, "1" if same_currency(currency, common) else "")


def _lists(document: Document, amounts: list[Figure]) -> list[tuple[list[Figure], frozenset[str]]]:
    """Each list of amounts, with the stems of its name."""
    found: dict[tuple[object, ...], list[Figure]] = {}
    for figure in amounts:
        found.setdefault((figure.block,), []).append(figure)
        group = figure.section.words | (figure.fields - _currency_stems(figure))
        if group:
            found.setdefault((figure.block, group), []).append(figure)
    lists: list[tuple[list[Figure], frozenset[str]]] = []
    for key, figures in found.items():
        first = figures[0]
        words = frozenset[str].intersection(*(figure.names for figure in figures))
        if first.position is None and len(key) == 1:
            words |= stems_of(document.text[first.block : first.row][:200])
        if len(figures) > 1:
            lists.append((figures, words))
    return lists


def _currency_stems(figure: Figure) -> frozenset[str]:
    return stems_of(figure.quantity.currency)


def _other_names(
    lists: list[tuple[list[Figure], frozenset[str]]], figures: list[Figure]
) -> frozenset[str]:
    own = frozenset[str]().union(*(words for found, words in lists if set(figures) <= set(found)))
    return frozenset[str]().union(*(words for _, words in lists)) - own


def _named_items(amounts: list[Figure], statement: Statement) -> dict[Figure, int]:
    """The amounts whose own words the claim has in a row, each with how often."""
    stems = [word.stem for word in statement.words if word.stem]
    items: dict[Figure, int] = {}
    for figure in amounts:
        words = [word for word in read_words(figure.item.text) if word.stem in figure.item.words]
        # In "the bill sent to Ames Haulage" the capitals are the name.
        proper = [word for word in words[1:] if figure.item.text[word.start].isupper()]
        is_phrase = figure.position is None and 0 < len(proper) < len(words) - 1
        is_phrase = is_phrase or figure.item.text[:1].islower()
        own = [word.stem for word in (proper if is_phrase and proper else words)]
        times = sum(stems[at : at + len(own)] == own for at in range(len(stems))) if own else 0
        if times:
            items[figure] = times
    return items


def _index(figures: list[Figure], singled_out: list[Figure]) -> int | None:
    return figures.index(singled_out[0]) if len(singled_out) == 1 else None
