"""Rejected replies: plausible, wrong, and taken together just like the chosen ones.

Twins either swap routes, each being opposed by the other's reply, or keep them: the call is opposed
by a slip, and the deferral by the reason of another pair, which gets this one's in return. So each
tool and each reason is rejected as often as it is chosen.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..source.reasons import exclude_each_other
from ..source.roles import Role
from ..source.trajectory import Call, Evidence, Trajectory
from .chance import pick
from .family import Draft

#: The share of pairs that try to keep their routes.
_SAME_ROUTE = 0.7
#: A misread figure is one of so many that stand nearest to the right one.
_NEAREST = 4
_MISREADINGS = 4
_COPIED = (Role.OPERAND, Role.EXPANDED, Role.TEXT)
_FIGURE = re.compile(r"[0-9](?:[0-9,.]*[0-9])?")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_SHAPES = str.maketrans("123456789", "000000000")


class _Operand(NamedTuple):
    """One value that a call copies from the grounding."""

    argument: str
    #: Its place, if the argument is a list.
    place: int | None
    value: str
    span: Evidence


def slips(draft: Draft, grounding: str, roles: Mapping[str, Role], rng: Random) -> Iterator[Call]:
    """A draft's call with a mistake in it: its family's own, and then misread operands.

    None changes which operand is the larger, as that would show without the grounding.
    """
    assert draft.call
    name, arguments = draft.call.name, draft.call.arguments
    if draft.slip:
        slipped = arguments | draft.slip
        # None stands for an optional argument that is overlooked.
        yield Call(name, {key: value for key, value in slipped.items() if value is not None})

    operands = _operands(arguments, draft.evidence, roles)
    for _ in range(_MISREADINGS if operands else 0):
        operand = pick(rng, operands)
        wrong = _neighbour(operand, grounding, rng) or _miscopied(operand.value, rng)
        others = [other.value for other in operands if other is not operand]
        if operand.place is not None:
            items = list(arguments[operand.argument])
            items[operand.place] = wrong
            yield Call(name, arguments | {operand.argument: items})
        elif all(_order(wrong, other) == _order(operand.value, other) for other in others):
            yield Call(name, arguments | {operand.argument: wrong})


def misuse(called: Draft, deferred: Draft) -> Call:
    """The mistake that a deferred claim invites: its twin's call.

    That claims the deferred claim's own number, if the wording or the number is like the twin's.
    """
    assert called.call
    twin, ours = called.call, deferred.claimed
    theirs = twin.arguments.get("claimed")
    if not isinstance(theirs, str) or not _NUMBER.fullmatch(ours):
        return twin
    has_its_shape = ours.translate(_SHAPES) == theirs.translate(_SHAPES)
    if not has_its_shape and deferred.form != called.form:
        return twin
    arguments = twin.arguments | {"claimed": ours}
    if "decimal_places" in arguments:
        arguments["decimal_places"] = len(ours.partition(".")[2])
    return Call(twin.name, arguments)


def opposed(rows: Sequence[Trajectory], rng: Random) -> list[Trajectory]:
    """A shard's rows with their final rejected replies.

    Each call comes with a slip if it has one, and is followed by its twin, which has its misuse.
    """
    final = list(rows)
    for at in range(0, len(rows), 2):
        final[at] = replace(rows[at], rejected=rows[at + 1].call)

    with_slip = [at for at in range(0, len(rows), 2) if rows[at].rejected != rows[at + 1].call]
    rng.shuffle(with_slip)
    reasons = sorted({row.family for row in rows[1::2]})
    excluding = {pair for pair in product(reasons, reasons) if exclude_each_other(*pair)}
    waiting: dict[str, list[int]] = {reason: [] for reason in reasons}
    for at in with_slip[: round(_SAME_ROUTE * len(with_slip))]:
        reason = rows[at + 1].family
        rivals = [other for other in reasons if waiting[other] and (reason, other) in excluding]
        if not rivals:
            waiting[reason].append(at)
            continue
        partner = waiting[pick(rng, rivals)].pop()
        for one, other in ((at, partner), (partner, at)):
            final[one] = rows[one]
            final[one + 1] = replace(rows[one + 1], rejected=rows[other + 1].call)
    return final


def _operands(
    arguments: Mapping[str, Any], evidence: Sequence[Evidence], roles: Mapping[str, Role]
) -> list[_Operand]:
    operands: list[_Operand] = []
    for span in evidence:
        argument, _, place = span.argument.removesuffix("]").partition("[")
        if span.field != "grounding" or roles.get(argument) not in _COPIED:
            continue
        index = int(place) if place else None
        value = arguments.get(argument) if index is None else arguments[argument][index]
        if isinstance(value, str) and _FIGURE.search(value):
            operands.append(_Operand(argument, index, value, span))
    return operands


def _neighbour(operand: _Operand, grounding: str, rng: Random) -> str:
    """The operand with the digits of a figure that is printed near it and like it; "" if none."""
    printed = _FIGURE.search(grounding, operand.span.start, operand.span.end)
    if not printed or not _NUMBER.fullmatch(operand.value):
        return ""
    own = _digits(printed[0])
    if not _digits(operand.value).startswith(own):
        return ""
    shape = re.escape(printed[0].translate(_SHAPES)).replace("0", "[0-9]")
    alike = re.finditer(rf"(?<![0-9,.]){shape}(?![,.]?[0-9])", grounding)
    others = [found for found in alike if found[0] != printed[0] and found[0][0] != "0"]
    if not others:
        return ""
    others.sort(key=lambda found: abs(found.start() - printed.start()))
    digits = iter(_digits(pick(rng, others[:_NEAREST])[0]))
    return re.sub("[0-9]", lambda _: next(digits), operand.value, count=len(own))


def _miscopied(value: str, rng: Random) -> str:
    """The value with its last digit that is no zero changed, so that a round number stays round."""
    last = re.search("[1-9](?=[^1-9]*$)", value)
    if not last:
        return value
    digit = pick(rng, "123456789".replace(last[0], ""))
    return value[: last.start()] + digit + value[last.end() :]


def _digits(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def _order(one: str, other: str) -> tuple[bool, bool]:
    """Whether the first is less, and whether it is more. ISO dates sort as text."""
    if _NUMBER.fullmatch(one) and _NUMBER.fullmatch(other):
        return Decimal(one) < Decimal(other), Decimal(one) > Decimal(other)
    return one < other, one > other
