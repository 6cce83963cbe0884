"""What a claim means, read as one of a kind: the figures that it names best, with nothing left."""

from contextlib import suppress
from itertools import permutations, takewhile
from typing import NamedTuple

from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import RELATIONS
from . import values
from .accounting import unexplained
from .doubts import doubt
from .findings import Choice, Contradicted, Unread
from .kinds import KINDS, Kind, Way
from .naming import TIE, unsaid_name

_RIVALS = 12


class Meaning(NamedTuple):
    """The figures that a claim means."""

    choice: Choice
    #: The choices that print the same numbers elsewhere, perhaps rounded; `choice` is the first.
    alike: list[Choice]


def read_meaning(statement: Statement, document: Document, kind: Kind) -> Meaning:
    """The one choice that accounts for the whole claim. Raises Unread if there is not just one."""
    if kind.needs and not kind.needs & statement.said:
        raise Unread(f"the claim has no word such as {min(kind.needs)!a}")
    meanings: list[Meaning] = []
    reasons: list[Unread] = []
    for way in kind.ways:
        try:
            meanings.append(_by_way(statement, document, kind, way))
        except Unread as unread:
            reasons.append(unread)
    if not meanings:
        # The way that got furthest has the most to say.
        unclear = [reason for reason in reasons if isinstance(reason, _Unclear)]
        if unclear or len(reasons) == 1:
            raise min(unclear or reasons, key=lambda reason: len(str(reason)))
        raise Unread("no figures were found for what the claim names")
    for other in meanings[1:]:
        if not _agree(meanings[0].choice, other.choice):
            raise _two_ways(meanings[0].choice, other.choice)
    masked = sorted(meanings, key=lambda meaning: meaning.choice.mask is None)
    alike = [choice for meaning in masked for choice in meaning.alike]
    return Meaning(alike[0], alike)


class _Unclear(Unread):
    """Figures were found, but they do not account for the claim."""


def _by_way(statement: Statement, document: Document, kind: Kind, way: Way) -> Meaning:
    choices = sorted(way(statement, document), key=lambda choice: -choice.score)
    if not choices:
        periods = " and ".join(str(found.period) for found in statement.periods)
        raise Unread(
            f"no figures were found for what the claim names{periods and f' in {periods}'}"
        )
    best = choices[0]
    alike = [choice for choice in choices[:_RIVALS] if _agree(best, choice)]
    faults = (_fault(statement, document, kind, choice) for choice in alike)
    if (first := next(faults)) and all(faults):
        raise _Unclear(first)
    for rival in takewhile(lambda choice: choice.score > best.score - TIE, choices):
        if not _agree(best, rival):
            raise _two_ways(best, rival)
    return Meaning(best, alike)


def _fault(statement: Statement, document: Document, kind: Kind, choice: Choice) -> str | None:
    if left := unexplained(statement, document, choice, kind.says):
        text = statement.claim.text
        words = dict.fromkeys(text[word.start : word.end] for word in left[:6])
        return f"nothing accounts for {', '.join(map(ascii, words))} in the claim"
    said = statement.stems
    unsaid = [name for figure in choice.figures if (name := unsaid_name(figure, said))]
    unsaid += _named_by_another(choice.figures, said)
    if unsaid and not choice.group:
        return f"the claim does not name {unsaid[0][:80]!a}"
    # "No, they cannot" says one thing twice.
    denials = (RELATIONS["missing"] & statement.said) - (
        {"no"} if statement.claim.answer else set()
    )
    counts_things = "number of " in statement.outline and kind.result != "count"
    if (
        counts_things
        and not choice.rates
        and any(figure.quantity.currency and not figure.headed for figure in choice.figures)
    ):
        return "the claim is about a number of things, and the figures are money"
    says_each = statement.outline.startswith(("both ", "all "))
    if kind is KINDS["sum"] and says_each and statement.said & kind.needs <= {"both", "all"}:
        return "the claim may give a figure for each, and no sum"
    if kind.result == "item" and choice.singled_out is None:
        return "the claim singles out no one amount"
    if kind.result in ("converted", "none") and choice.singled_out is not None:
        return "the claim singles out one amount"
    if kind.result == "none" and len(denials) > 1:
        return "the claim has two denials"
    return doubt(statement, document, choice)


def _named_by_another(figures: tuple[Figure, ...], said: frozenset[str]) -> list[str]:
    """The labels of which the claim says only what it says of another operand too."""
    labels = {figure.item for figure in figures[:_RIVALS] if figure.position is not None}
    return [
        label.text
        for label, other in permutations(sorted(labels, key=lambda label: label.text), 2)
        if not label.total and label.words & said <= other.words and label.words - other.words
    ]


def _two_ways(first: Choice, second: Choice) -> Unread:
    return _Unclear(f"the claim may mean {describe(first)}, or {describe(second)}")


def describe(choice: Choice) -> str:
    """A choice in words: its numbers with their addresses, or its rows."""
    if choice.mask is not None and not choice.figures:
        rows = [str(at + 1) for at, met in enumerate(choice.mask) if met]
        return f"rows {', '.join(rows[:20]) or 'none'} of {len(choice.mask)}"
    shown = [f"{figure.quantity.printed} ({figure.place[:100]})" for figure in choice.included[:6]]
    return " and ".join(shown) or "no row"


def _agree(first: Choice, second: Choice) -> bool:
    """Whether two choices are the same numbers, as a table and the prose that rounds it are."""
    if first.mask is not None and second.mask is not None and first.mask != second.mask:
        return False
    if not (first.figures and second.figures):
        return first.mask == second.mask
    ours, theirs = first.included, second.included
    if len(ours) != len(theirs) or (first.rates, first.singled_out) != (
        second.rates,
        second.singled_out,
    ):
        return False
    if first.group or second.group:
        ours, theirs = (sorted(side, key=lambda f: f.quantity.value) for side in (ours, theirs))
    for one, other in zip(ours, theirs, strict=True):
        coarse, fine = sorted((one.quantity, other.quantity), key=lambda found: -found.scale)
        step = coarse.scale / 10**coarse.places if coarse.scale != fine.scale else 0
        if abs(coarse.value - fine.value) > step / 2:
            return False
    return True


def finest(statement: Statement, document: Document, kind: Kind, meaning: Meaning) -> Choice:
    """The choice to compute with: prose may round to millions what a table gives in thousands."""

    def coarseness(choice: Choice) -> float:
        steps = (found.quantity.scale / 10**found.quantity.places for found in choice.included)
        return max(steps, default=0)

    if kind.result != "percent":
        # An amount is claimed in one scale, at which its figures are meant.
        return meaning.choice
    finer = [found for found in meaning.alike if coarseness(found) < coarseness(meaning.choice)]
    for choice in sorted(finer, key=coarseness):
        with suppress(Unread, Contradicted):
            check_value(statement, document, kind, choice)
            return choice
    return meaning.choice


def check_value(statement: Statement, document: Document, kind: Kind, choice: Choice) -> None:
    """The operands must be in one unit, and the claim's value in the unit of the result."""
    if kind.result != "count":
        values.check_alike(choice.included, currencies=not choice.rates)
    if kind.result == "amount":
        values.check_amount(statement, document, choice.included)
    elif kind.result == "scaled":
        values.check_scale_is_known(statement, choice.figures[0])
        values.check_unit(statement, document, choice.figures[0])
    elif kind.result == "converted" and statement.value:
        scale = choice.figures[0].quantity.scale
        if statement.value.scale != scale or statement.value.percent:
            raise Contradicted("the claim's total is not in the scale of the amounts")
    if kind is KINDS["relative_percent"] and values.direction(statement, choice.figures) < 0:
        raise Contradicted("the claim gives a shortfall, and the call an excess")
