"""Holding a call's arguments against the grounding, and against what the claim means."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any

from ...roles import Role
from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import NEUTRAL, SCALES
from ..words import Span
from .changes import are_outgoings
from .findings import Choice, Contradicted, Operand, Unread
from .kinds import KINDS, Kind
from .meaning import Meaning, describe

Arguments = Mapping[str, Any]
Roles = Mapping[str, Role]

_PLAIN = re.compile(r"-?[0-9]{1,200}(?:\.[0-9]{1,200})?")


def exact(value: object) -> Decimal | None:
    """An argument as a number, if it is a plain decimal."""
    return Decimal(str(value)) if _PLAIN.fullmatch(str(value)) else None


def in_roles(arguments: Arguments, roles: Roles, *wanted: Role) -> Iterator[tuple[str, Any]]:
    """Each argument in these roles with its value, or with each item of its list."""
    for name, role in roles.items():
        if role in wanted:
            value = arguments[name]
            for item in value if isinstance(value, list) else [value]:
                yield name, item


def check_printed(arguments: Arguments, roles: Roles, document: Document) -> None:
    """Refuse an operand that the grounding does not print, or prints less often than it is used."""
    used: Counter[Decimal | None] = Counter()
    for name, text in in_roles(arguments, roles, Role.OPERAND):
        number = exact(text)
        used[number] += 1
        figures = document.figures_of(number) if number is not None else []
        if number and not figures:
            figures = [found for found in document.figures_of(-number) if are_outgoings((found,))]
        if figures and all(figure.quantity.partial for figure in figures):
            raise Contradicted(f"{name} {text} is a piece of a number that cannot be read whole")
        if used[number] <= len(figures):
            continue
        places = sum(quantity.number == number for quantity in document.quantities)
        if not (places or figures):
            raise Contradicted(f"{name} {text} is not in the grounding")
        if used[number] > places + (len(figures) if number == 0 else 0):
            raise Contradicted(f"{name} {text} is used more often than the grounding prints it")
    for name, text in in_roles(arguments, roles, Role.EXPANDED):
        if not any(exact(text) in expansions(figure) for figure in document.figures):
            detail = f"{name} {text} is no number of the grounding with its unit multiplied in"
            raise Contradicted(detail)
    for name, text in in_roles(arguments, roles, Role.RATES):
        rate = exact(text)
        if text and rate != 1 and not any(found.number == rate for found in document.quantities):
            raise Contradicted(f"{name} {text} is not in the grounding")


def expansions(figure: Figure) -> list[Decimal]:
    """What a figure may be in full. One whose scale was not found may be in any, in a table."""
    quantity = figure.quantity
    scales = [quantity.scale]
    if quantity.scale == 1 and figure.position is not None:
        scales += SCALES.values()
    return [quantity._replace(scale=scale).value for scale in scales]


def places_of(arguments: Arguments, roles: Roles, document: Document) -> tuple[Operand, ...]:
    """The operands that count and that the grounding prints in one place only."""
    given = list(in_roles(arguments, roles, Role.OPERAND))
    mask = [met for _, met in in_roles(arguments, roles, Role.MASK)]
    operands: list[Operand] = []
    for name, text in compress(given, mask) if len(mask) == len(given) else given:
        figures = document.figures_of(exact(text) or Decimal(0))
        if len(figures) == 1:
            operands.append(Operand(name, figures[0]))
    return tuple(operands)


def match(
    arguments: Arguments, roles: Roles, kind: Kind, meaning: Meaning, at: Sequence[Span]
) -> Choice:
    """The choice whose figures are the call's operands. Raises where the call has others."""
    faults: list[Exception] = []
    for choice in meaning.alike:
        try:
            _check_operands(arguments, roles, kind, choice)
            _check_spans(choice, at)
        except (Contradicted, Unread) as fault:
            faults.append(fault)
        else:
            return choice
    fault = min(faults, key=lambda fault: isinstance(fault, Contradicted))
    raise Unread(str(fault)) if meaning.choice.doubtful else fault


def is_named_too(
    arguments: Arguments, roles: Roles, statement: Statement, document: Document, meant: Choice
) -> bool:
    """Whether the claim has a word for one of the call's figures that `meant` lacks.

    A claim that paraphrases its item may by chance have more words of another.
    """
    said = {word.stem for word in statement.words if word.text not in NEUTRAL}
    periods = {figure.period for figure in meant.figures}
    for _, text in in_roles(arguments, roles, Role.OPERAND):
        places = document.figures_of(exact(text) or Decimal(0))
        if meant.mask is not None or meant.rates or any(place in meant.figures for place in places):
            continue
        given = [exact(found) for _, found in in_roles(arguments, roles, Role.OPERAND)]
        missed = [figure for figure in meant.figures if figure.quantity.number not in given]
        for place in places:
            named = place.names & said
            is_rival = any(not named <= figure.names for figure in missed)
            if is_rival and (place.period in periods or not place.period):
                return True
    return False


def _check_spans(choice: Choice, at: Sequence[Span]) -> None:
    for figure in choice.included:
        start, end = figure.span
        if at and not any(first < end and start < last for first, last in at):
            raise Contradicted(f"the claim means {figure.place}, where no evidence points")


def _is_at(text: str, figure: Figure, role: Role) -> bool:
    quantity, number = figure.quantity, exact(text)
    if role is Role.EXPANDED:
        return number == quantity.value
    return number == quantity.number or (quantity.bracketed and number == -quantity.number)


def _check_operands(arguments: Arguments, roles: Roles, kind: Kind, choice: Choice) -> None:
    mask = [met for _, met in in_roles(arguments, roles, Role.MASK)]
    if not kind.operands:
        _check_mask(mask, choice)
    elif mask:
        _check_addends(arguments[kind.operands[0]], mask, choice)
    elif choice.rates:
        _check_amounts(arguments, choice)
    elif not _are_sizes(arguments, kind, choice):
        for name, figure in zip(kind.operands, choice.figures, strict=True):
            if not _is_at(arguments[name], figure, roles[name]):
                raise _other_figure(name, arguments[name], figure, roles[name])


def _are_sizes(arguments: Arguments, kind: Kind, choice: Choice) -> bool:
    """An expense of (40) and then (50) rose by a quarter, so the call may drop both signs."""
    sizes = [abs(figure.quantity.number) for figure in choice.figures]
    given = [exact(arguments[name]) for name in kind.operands]
    return kind is KINDS["percent_change"] and given == sizes and are_outgoings(choice.figures)


def _other_figure(name: str, text: str, figure: Figure, role: Role) -> Exception:
    quantity = figure.quantity
    expected = format(quantity.value, "f") if role is Role.EXPANDED else quantity.printed
    detail = f"{name} is {text}, but the claim means {expected} at {figure.place}"
    number = exact(text) or Decimal(0)
    # The same figure may be printed again in a larger scale, at an address that was not read.
    rounded = any(
        number == round(quantity.number / 1000**power, -int(number.as_tuple().exponent))
        or quantity.number == round(number / 1000**power, quantity.places)
        for power in (1, 2, 3)
        if number and quantity.number and len(text) + len(quantity.printed) < 26
    )
    return Unread(detail) if rounded and role is Role.OPERAND else Contradicted(detail)


def _check_mask(mask: list[bool], choice: Choice) -> None:
    meant = choice.mask or ()
    if tuple(mask) == meant:
        return
    rows = ", ".join(str(at + 1) for at, met in enumerate(meant) if met) or "none"
    detail = f"include should have {len(meant)} rows, of which these count: {rows[:200]}"
    other_order = len(mask) == len(meant) and bool(choice.figures)
    if sum(mask) == sum(meant) and (all(mask) or other_order):
        raise Unread(detail)
    raise Contradicted(detail)


def _check_addends(values: list[str], mask: list[bool], choice: Choice) -> None:
    left = list(choice.included)
    for text in compress(values, mask):
        figure = next((found for found in left if _is_at(text, found, Role.OPERAND)), None)
        if figure is None:
            raise Contradicted(f"values has {text}, but the claim means {describe(choice)}")
        left.remove(figure)
    if left:
        detail = f"values lacks {left[0].quantity.printed} at {left[0].place}"
        raise (
            Contradicted(detail) if any(found.quantity.number for found in left) else Unread(detail)
        )
    if choice.mask is not None and not all(mask) and len(mask) != len(choice.mask):
        raise Contradicted(f"include has {len(mask)} rows, and the table has {len(choice.mask)}")


def _check_amounts(arguments: Arguments, choice: Choice) -> None:
    given = list(zip(arguments["amounts"], arguments["multipliers"], strict=True))
    meant = [
        (figure.quantity.number, exact(rate))
        for figure, rate in zip(choice.figures, choice.rates, strict=True)
    ]
    if Counter(exact(amount) for amount, _ in given) != Counter(amount for amount, _ in meant):
        raise Contradicted(f"the claim means the amounts {describe(choice)}")
    for amount, rate in given:
        if (exact(amount), exact(rate)) not in meant:
            expected = next(found for number, found in meant if number == exact(amount))
            if expected is None and exact(rate) not in (1, *(found for _, found in meant)):
                raise Unread(f"no rate into {choice.currency} was found for {amount}")
            raise Contradicted(
                f"the rate of {amount} into {choice.currency} is {expected or 'not given'}, "
                f"and the call has {rate or 'none'}"
            )
    index = arguments.get("claimed_index")
    if choice.singled_out is None or index is None:
        return
    if tuple(map(exact, given[index])) != meant[choice.singled_out]:
        raise Contradicted(f"the claim singles out {choice.figures[choice.singled_out].place}")
