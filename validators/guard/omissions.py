"""Optional arguments: whether the grounding has one that a live call leaves out."""

import re
from collections.abc import Iterator
from typing import Any

from ...source.choices import Span, sentence_around
from ...source.roles import Role
from ...source.text.dates import read_dates
from ...source.text.documents import Figure
from ...source.text.words import stems_of
from .options import DeclaredCall
from .verdicts import Trial

_UNIT_AFTER = re.compile(r" ?[^\s.,;|)]*")
_OF_AN_AGE = stems_of("age aged old years")
#: Each candidate takes a run of the tool.
_MOST_CANDIDATES = 64


def omits(live: DeclaredCall, trial: Trial) -> str | None:
    """Why the verdict may rest on something of the grounding that the call leaves out."""
    for name, argument in live.operation.declared.items():
        if not argument.optional or argument.is_option or argument.where == "claim":
            continue
        given = live.given(name)
        if argument.kind in ("date", "dates"):
            candidates = _dates_named_as(live, name)
            if argument.kind == "dates" and not set(given or ()) <= set(candidates):
                return f"the grounding does not give all of the call's {name} as such"
        elif argument.kind in ("number", "numbers"):
            candidates = list(dict.fromkeys(_spare_numbers(live, trial, name)))
        elif given is None and _telling(live, name) & live.document.words:
            return f"the grounding may give {name}, which the call leaves out"
        else:
            continue

        if len(candidates) > _MOST_CANDIDATES:
            return f"the grounding has too many values that may be {name}"
        for value in _trials(given, candidates, is_list=argument.kind.endswith("s")):
            if trial.rerun({name: value}).get("label") not in (None, trial.result["label"]):
                return f"the verdict is another if {name} is {value}, as the grounding may mean"
    return None


def _trials(given: Any, candidates: list[str], *, is_list: bool) -> list[Any]:
    """The values to try: for a list, each candidate added to it, and all of them at once."""
    if not is_list:
        return candidates if given is None else []
    lacking = [candidate for candidate in candidates if candidate not in (given or ())]
    additions = [[candidate] for candidate in lacking] + [lacking]
    return [[*(given or ()), *added] for added in additions if added]


def _telling(live: DeclaredCall, name: str) -> frozenset[str]:
    """The stems that the author uses of this argument and of no other."""
    stems = live.described
    return stems.pop(name).difference(*stems.values())


def _dates_named_as(live: DeclaredCall, name: str) -> list[str]:
    text, telling = live.document.text, _telling(live, name)
    return [
        found.value.isoformat()
        for found in read_dates(text)
        if telling & stems_of(text[slice(*sentence_around(text, found[:2]))])
    ]


def _spare_numbers(live: DeclaredCall, trial: Trial, name: str) -> Iterator[str]:
    """The figures that are not like an operand, outside the sentences about other things.

    A sentence is about another thing if it has a figure like an operand, and no operand.
    """
    document = live.document
    used = [operand.figure for operand in trial.finding.operands]
    required = {name for name, _ in live.in_roles(Role.OPERAND)}
    required -= {name for name, given in live.operation.declared.items() if given.optional}
    looks = {
        _look(operand.figure, document.text)
        for operand in trial.finding.operands
        if operand.argument in required
    }
    ours = {_sentence(figure, document.text) for figure in used}
    rivals = [figure for figure in document.figures if _look(figure, document.text) in looks]
    theirs = {_sentence(figure, document.text) for figure in rivals} - ours
    may_be_an_age = bool(live.described[name] & _OF_AN_AGE)
    for figure in document.figures:
        is_spare = figure not in used and _sentence(figure, document.text) not in theirs
        if is_spare and (may_be_an_age or not _is_an_age(figure, document.text)):
            yield figure.quantity.printed


def _is_an_age(figure: Figure, text: str) -> bool:
    start, end = figure.span
    is_aged = text[max(start - 5, 0) : start].lower().endswith(("aged ", "age ", "age: "))
    return is_aged or text.startswith((" old", "-old"), end) or "age" in figure.column.words


def _sentence(figure: Figure, text: str) -> Span:
    return sentence_around(text, figure.span)


def _look(figure: Figure, text: str) -> tuple[object, ...]:
    """What figures of one kind share: their column, or else their currency and unit."""
    if figure.position is not None:
        return figure.block, figure.position
    unit = _UNIT_AFTER.match(text, figure.quantity.end)
    return figure.quantity.currency, figure.quantity.unit, unit[0] if unit else ""
