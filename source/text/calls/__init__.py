"""Whether a call is the one that a claim means: confirmed, contradicted or unread.

    document = read_document(grounding)
    finding = read_call(call, roles, document, claim)

A call is confirmed only when every word and number of the claim is accounted for.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal

from ...roles import Role
from ...trajectory import Call
from ..claims import MAX_CLAIM_CHARACTERS, Assertion, Paraphrase, Statement, read_claim
from ..documents import Document, Figure
from ..words import Span
from . import values
from .arguments import (
    Arguments,
    Roles,
    check_printed,
    exact,
    in_roles,
    is_named_too,
    match,
    places_of,
)
from .declared import Described, check_declared
from .findings import Choice, Contradicted, Finding, Operand, Outcome, Unread
from .kinds import KINDS, Kind
from .meaning import check_value, read_meaning

__all__ = ["Finding", "Operand", "Outcome", "Paraphrase", "kind_of", "read_call", "read_with_names"]


def read_call(
    call: Call,
    roles: Roles,
    document: Document,
    claim: str,
    *,
    at: Sequence[Span] = (),
    paraphrases: Sequence[Paraphrase] = (),
    vocabulary: frozenset[str] = frozenset(),
    unit: str | None = None,
    described: Described | None = None,
) -> Finding:
    """Hold a call that its tool accepts against a document and a claim.

    `roles` are those of the call's operation. `at` holds the spans of the document at which the
    operands are known to stand. For a user's tool, `vocabulary` holds the stems that its claims may
    use, `unit` is that of its result, and `described` holds the stems of each argument's
    description.
    """
    arguments, kind = call.arguments, kind_of(call, roles)
    try:
        if len(claim) > MAX_CLAIM_CHARACTERS:
            raise Contradicted(f"the claim is longer than {MAX_CLAIM_CHARACTERS:,} characters")
        check_printed(arguments, roles, document)
        assertion = read_with_names(claim, document, paraphrases)
        faults: list[Exception] = []
        for statement in _statements(arguments, roles, assertion):
            try:
                if kind:
                    operands = _confirm(arguments, roles, statement, document, kind, at)
                else:
                    operands = _confirm_declared(
                        arguments, roles, statement, document, vocabulary, unit, described or {}
                    )
            except (Contradicted, Unread) as fault:
                faults.append(fault)
            else:
                return Finding("confirmed", operands=operands)
        raise min(faults, key=lambda fault: isinstance(fault, Contradicted))
    except Contradicted as fault:
        return Finding("contradicted", str(fault), places_of(arguments, roles, document))
    except Unread as fault:
        return Finding("unread", str(fault), places_of(arguments, roles, document))


def read_with_names(claim: str, document: Document, paraphrases: Sequence[Paraphrase]) -> Assertion:
    """Read a claim, with each paraphrase taken as the label that it stands for."""
    names = tuple((span, document.text[start:end]) for span, (start, end) in paraphrases)
    return read_claim(claim, names) if names else read_claim(claim)


def kind_of(call: Call, roles: Roles) -> Kind | None:
    """The kind of claim that a call checks, if it has a built-in family's name and operands."""
    family = call.arguments.get("operation") or call.name.rpartition("_v")[0]
    kind = KINDS.get(family)
    from_grounding = {name for name, role in roles.items() if role in (Role.OPERAND, Role.EXPANDED)}
    return kind if kind and set(kind.operands) == from_grounding else None


def _statements(arguments: Arguments, roles: Roles, claim: Assertion) -> list[Statement]:
    """The claim as asserting each of its numbers that has the size of the claimed one."""
    claimed = list(in_roles(arguments, roles, Role.CLAIMED, Role.CLAIMED_CHANGE))
    if not claimed:
        return [Statement(claim, None)]
    name, text = claimed[0]
    size = (exact(text) or Decimal(0)).copy_abs()
    found = [value for value in claim.values if value.number.copy_abs() == size]
    if not found:
        raise Contradicted(f"{name} {text} is not the value that the claim states")
    return [Statement(claim, value) for value in found[:4]]


def _confirm_declared(
    arguments: Arguments,
    roles: Roles,
    statement: Statement,
    document: Document,
    vocabulary: frozenset[str],
    unit: str | None,
    described: Described,
) -> tuple[Operand, ...]:
    values.check_flat(statement, document)
    if statement.value and unit == "percent":
        values.check_percentage(statement)
    operands = check_declared(arguments, roles, statement, document, vocabulary, described)
    figures = tuple(operand.figure for operand in operands)
    if statement.value and unit == "operands":
        values.check_alike(figures)
        values.check_amount(statement, document, figures)
    elif statement.value and unit != "percent":
        values.check_unmarked(statement, figures)
    _check_sign(arguments, roles, statement, Choice(0, figures), values.signed_result)
    return operands


def _confirm(
    arguments: Arguments,
    roles: Roles,
    statement: Statement,
    document: Document,
    kind: Kind,
    at: Sequence[Span],
) -> tuple[Operand, ...]:
    values.check_form(statement, document, kind)
    try:
        meaning = read_meaning(statement, document, kind)
    except Unread:
        _check_without_names(arguments, roles, statement, document, kind)
        raise
    if kind.result == "scaled":
        values.check_scale_is_known(statement, meaning.choice.figures[0])
    try:
        choice = match(arguments, roles, kind, meaning, at)
    except Contradicted as fault:
        if is_named_too(arguments, roles, statement, document, meaning.choice):
            raise Unread(str(fault)) from None
        raise
    check_value(statement, document, kind, choice)
    _check_sign(arguments, roles, statement, choice)
    if len(kind.operands) > 1:
        return tuple(map(Operand, kind.operands, choice.included))
    [name] = kind.operands or ["include"]
    return tuple(Operand(name, figure) for figure in choice.included)


def _check_sign(
    arguments: Arguments,
    roles: Roles,
    statement: Statement,
    choice: Choice,
    read_change: Callable[[Statement, tuple[Figure, ...]], Decimal] = values.signed_change,
) -> None:
    for name, text in in_roles(arguments, roles, Role.CLAIMED, Role.CLAIMED_CHANGE):
        if roles[name] is Role.CLAIMED_CHANGE:
            meant = read_change(statement, choice.figures)
        else:
            meant = values.plain_value(statement)
        if exact(text) != meant:
            raise Contradicted(f"{name} is {text}, but the claim means {meant:f}")
    for name, text in in_roles(arguments, roles, Role.CLAIMED_SCALE):
        if statement.value and exact(text) != statement.value.scale:
            raise Contradicted(f"{name} is {text}, but the claim's is {statement.value.scale}")


def _check_without_names(
    arguments: Arguments, roles: Roles, statement: Statement, document: Document, kind: Kind
) -> None:
    """What can be refused of a call even where the claim's names cannot be read."""
    figures = tuple(operand.figure for operand in places_of(arguments, roles, document))
    with suppress(Unread):
        if figures and kind.result in ("percent", "amount"):
            check_value(statement, document, kind, Choice(0, figures))
    if values.has_plain_direction(statement, figures):
        with suppress(Unread):
            _check_sign(arguments, roles, statement, Choice(0, figures))
