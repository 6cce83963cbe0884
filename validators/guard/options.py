"""A live call to a user's tool, with its choices, years and what it takes from the claim."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from ...source.arguments import YEARS
from ...source.choices import Said, Saying, Span, find_sayings, said_of, siblings_of
from ...source.roles import Role
from ...source.text.calls import Finding, kind_of, read_call
from ...source.text.calls.arguments import exact, in_roles
from ...source.text.calls.findings import Contradicted, Unread
from ...source.text.claims import read_claim
from ...source.text.dates import read_dates
from ...source.text.documents import Document
from ...source.text.lexicon import GRAMMAR
from ...source.text.words import read_words, stems_of
from ...source.trajectory import Call
from ..contract import Operation

_AFTER_A_NUMBER = re.compile(r"[0-9][ -]?\Z")
_DENIAL_REACH = 24


@dataclass(frozen=True)
class DeclaredCall:
    """A call that its tool accepts, and the texts that it is made for."""

    call: Call
    operation: Operation
    document: Document
    claim: str

    def given(self, name: str) -> Any:
        """An argument's value; None if the call leaves it out."""
        value = self.call.arguments.get(name)
        return None if value == [] else value

    @property
    def described(self) -> dict[str, frozenset[str]]:
        """The stems of each argument's name and description."""
        return {
            name: stems_of(f"{name.replace('_', ' ')} {argument.description}")
            for name, argument in self.operation.declared.items()
        }

    def in_roles(self, *roles: Role) -> Iterator[tuple[str, Any]]:
        """Each argument in these roles with its value, or with each item of its list."""
        return in_roles(self.call.arguments, self.operation.roles, *roles)

    def operand_spans(self, finding: Finding) -> list[Span]:
        """Where the operands stand or, if the reader cannot tell, may stand."""
        spans = [operand.figure.span for operand in finding.operands]
        if finding.outcome != "confirmed":
            for _, value in self.in_roles(Role.OPERAND):
                number = exact(value)
                figures = [] if number is None else self.document.figures_of(number)
                spans += [figure.span for figure in figures]
        for _, value in self.in_roles(Role.TEXT):
            spans += _places(value, self.document.text)
        return spans


def read_declared_call(live: DeclaredCall) -> Finding:
    """The reader's finding, once the arguments that it knows nothing of are held to the text."""
    operation = live.operation
    from_claim = " ".join(value for _, value in live.in_roles(Role.FROM_CLAIM))
    finding = read_call(
        live.call,
        _roles_for_reader(live),
        live.document,
        _claim_for_reader(live),
        vocabulary=operation.vocabulary | stems_of(from_claim),
        unit=operation.unit,
        described=live.described,
    )
    if finding.outcome == "contradicted":
        return finding
    doubts: list[str] = []
    for check in _checks(live, finding):
        try:
            check()
        except Contradicted as fault:
            return finding._replace(outcome="contradicted", detail=str(fault))
        except Unread as fault:
            doubts.append(str(fault))
    return finding._replace(outcome="unread", detail=doubts[0]) if doubts else finding


def _checks(live: DeclaredCall, finding: Finding) -> Iterator[Callable[[], None]]:
    declared = live.operation.declared
    for name, argument in declared.items():
        if argument.is_option:
            yield partial(_check_choice, live, name, finding)
        elif argument.role(name) is Role.FROM_CLAIM and live.given(name) is not None:
            yield partial(_check_from_claim, live, name)
    kinds = {argument.kind for argument in declared.values()}
    if _years(live):
        yield partial(_check_years, live, finding)
    if kinds & {"date", "dates"}:
        yield partial(_check_dates, live)


def _years(live: DeclaredCall) -> dict[str, str]:
    """The operands that are years: by their kind, or as numbers that are printed only as years."""
    declared = live.operation.declared
    years: dict[str, str] = {}
    for name, value in live.in_roles(Role.OPERAND, Role.TEXT, Role.FROM_CLAIM):
        kind = declared[name].kind if name in declared else ""
        may_be_year = kind == "number" and value.isdigit() and int(value) in YEARS
        if kind == "year" or (may_be_year and _is_only_a_year(live, name, value)):
            years[name] = value
    return years


def _is_only_a_year(live: DeclaredCall, name: str, value: str) -> bool:
    if live.operation.roles[name] is Role.FROM_CLAIM:
        return all(found.printed != value for found in read_claim(live.claim).quantities)
    return not live.document.figures_of(Decimal(value))


def _roles_for_reader(live: DeclaredCall) -> dict[str, Role]:
    """The roles that the reader can hold to the text. To it, a year is no figure."""
    roles = dict(live.operation.roles)
    if kind_of(live.call, roles):
        return roles
    roles |= dict.fromkeys(_years(live), Role.CHOICE)
    for name, argument in live.operation.declared.items():
        if argument.optional and argument.kind == "dates" and roles.get(name) is Role.TEXT:
            # No claim names each holiday, so `omissions.py` holds such a list to the text.
            roles[name] = Role.CHOICE
    return roles


def _claim_for_reader(live: DeclaredCall) -> str:
    """The claim with blanks for the call's choices and dates, as "K" would be read as a scale."""
    spans: list[Span] = []
    for name, argument in live.operation.declared.items():
        given = live.given(name)
        if argument.where == "claim" and argument.is_option:
            sayings = find_sayings(live.claim, argument)
            spans += [(start, end) for start, end, value in sayings if value == given]
        elif argument.role(name) is Role.FROM_CLAIM and argument.kind == "date" and given:
            spans += _places(given, live.claim)
    claim = live.claim
    for start, end in spans:
        claim = claim[:start] + " " * (end - start) + claim[end:]
    return claim


def _places(value: str, text: str) -> list[Span]:
    dates = [found[:2] for found in read_dates(text) if found.value.isoformat() == value]
    literal = re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE)
    return dates or [found.span() for found in literal]


def _check_dates(live: DeclaredCall) -> None:
    """Any other date in the claim says something that the tool does not check."""
    taken = [value for _, value in live.in_roles(Role.FROM_CLAIM, Role.CLAIMED_TEXT)]
    for found in read_dates(live.claim):
        if found.value.isoformat() not in taken:
            raise Unread(f"nothing accounts for {found.value} in the claim")
        taken.remove(found.value.isoformat())


def _check_from_claim(live: DeclaredCall, name: str) -> None:
    value, kind = live.given(name), live.operation.declared[name].kind
    if kind != "number":
        if not _places(value, live.claim):
            raise Contradicted(f"{name} {value!a} is not in the claim")
        return

    claim, number = read_claim(live.claim), exact(value)
    printed = [quantity for quantity in claim.quantities if quantity.number == number]
    stated = live.in_roles(Role.CLAIMED, Role.CLAIMED_CHANGE, Role.FROM_CLAIM)
    uses = sum(exact(other) == number for _, other in stated)
    # The reader takes a bare 2006 for a year, and not for a number.
    if len(printed or _places(value, live.claim)) < uses:
        raise Contradicted(f"{name} {value} is not in the claim beside the value that it states")
    if any(quantity.scale != 1 or claim.is_bound(quantity) for quantity in printed):
        raise Unread(f"the claim gives {name} {value} as a bound, or with a scale word")


def _check_years(live: DeclaredCall, finding: Finding) -> None:
    """The call's years must be just those of the claim and of the operands' addresses."""
    years = _years(live)
    for name, year in years.items():
        if live.operation.roles[name] is not Role.FROM_CLAIM and year not in live.document.text:
            raise Contradicted(f"{name} {year} is not in the grounding")

    periods = [found.period for found in read_claim(live.claim).periods]
    periods += [operand.figure.period for operand in finding.operands]
    named = {str(period.year) for period in periods if period.year}
    for name, year in years.items():
        if year not in named:
            raise Unread(f"{name} {year} is the year of no operand, and the claim does not name it")
    # A date opens with its year.
    stated = live.in_roles(Role.TEXT, Role.FROM_CLAIM, Role.CLAIMED_TEXT)
    taken = {*years.values(), *(value.partition("-")[0] for _, value in stated)}
    if others := named - taken:
        raise Unread(f"the claim or an operand is of {min(others)}, which is no year of the call")


def _check_choice(live: DeclaredCall, name: str, finding: Finding) -> None:
    declared = live.operation.declared
    argument, given = declared[name], live.given(name)
    in_claim = argument.where == "claim"
    text = live.claim if in_claim else live.document.text
    figures = _claimed_spans(live) if in_claim else live.operand_spans(finding)
    said = said_of(name, declared, text, figures)
    if any(_is_denied(saying, text) for saying in said.sayings):
        raise Unread(f"the {argument.where} may deny what it says of {name}")

    # "The 5 km route, in miles" has the unit of another argument too.
    others = {live.given(other) for other in siblings_of(name, declared)}
    values = said.values - others or said.values
    is_unsaid = given is None or given == argument.unsaid
    if not values:
        if is_unsaid:
            return
        raise Unread(f"the {argument.where} does not say that {name} is {given!a}")

    # Far from the operands, a grounding may say it of something else.
    is_far = not in_claim and said.nearness == "text"
    if given not in values:
        meant = " or ".join(sorted(map(ascii, values)))
        is_elsewhere = any(saying.value == given for saying in find_sayings(text, argument))
        may_be_right = is_elsewhere or (is_unsaid and is_far)
        is_sure = in_claim or said.nearness == "beside" or not may_be_right
        fault = Contradicted if is_sure else Unread
        raise fault(f"{name} is {given!a}, but the {argument.where} says {meant}")
    may_go_unsaid = argument.optional or argument.unsaid is not None
    is_anothers = argument.kind == "choice" and not in_claim and _follows_other_figures(said, text)
    if len(values) > 1 or (is_far and may_go_unsaid) or is_anothers:
        raise Unread(f"the {argument.where} does not say plainly that {name} is {given!a}")


def _claimed_spans(live: DeclaredCall) -> list[Span]:
    stated = live.in_roles(Role.CLAIMED, Role.CLAIMED_CHANGE)
    sizes = [exact(value.removeprefix("-")) for _, value in stated]
    values = read_claim(live.claim).values
    return [(value.start, value.end) for value in values if value.number.copy_abs() in sizes]


def _is_denied(saying: Saying, text: str) -> bool:
    before = read_words(text, max(saying.start - _DENIAL_REACH, 0), saying.start)
    return any(word.text in GRAMMAR["denials"] for word in before[-2:])


def _follows_other_figures(said: Said, text: str) -> bool:
    """As the "km" of "12 furlongs, and then 5 km" does, where the operand is 12."""
    starts = [saying.start for saying in said.sayings]
    follows = all(_AFTER_A_NUMBER.search(text, max(start - 2, 0), start) for start in starts)
    return follows and said.nearness != "beside"
