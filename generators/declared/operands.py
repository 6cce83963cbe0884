"""An author's operands: whether they are sound, where they stand, and how a call writes them."""

from fractions import Fraction
from typing import Any

from ...source.arguments import YEARS
from ...source.trajectory import Evidence
from .subject import Subject
from .values import Claim, Fact, Mask, facts_in, is_year, items_of, kind_of, spelled


def operand_fault(name: str, value: Any, kind: str, subject: Subject) -> str | None:
    """What is wrong with an operand of a Claim, if anything. A twin's operands have no `kind`."""
    if value is None:
        return f"the Claim does not give the operand {name}"
    is_list = isinstance(value, list | tuple)
    if name == "include" and not isinstance(value, Mask):
        if is_list and all(on is True for on in value):
            return None
        return "include must be a Mask, or a list of True alone"
    if name != "include" and kind and is_list != kind.endswith("s"):
        return f"operand {name} is {value!r}, but its kind is {kind}"
    for item in items_of(value):
        if fault := _item_fault(name, item, kind, subject):
            return fault
    return None


def _item_fault(name: str, item: object, kind: str, subject: Subject) -> str | None:
    value = item.value if isinstance(item, Fact) else item
    found = kind_of(value)
    if kind == "year" and (item.is_year if isinstance(item, Fact) else is_year(item)):
        found = "year"
    if not found or kind not in ("", "mask", found, found + "s"):
        wanted = kind or "simpler"
        if kind == "year":
            wanted = f"an int from {YEARS[0]} to {YEARS[-1]}, shown without a unit"
        elif isinstance(value, float | Fraction) and not found:
            wanted = "an int, a Decimal, or a float rounded as in round(x, 2)"
        return f"operand {name} is the {type(value).__name__} {value!r}, but must be: {wanted}"
    if not isinstance(item, Fact) or item.key not in subject.spans:
        return (
            f"operand {name} ({value}) is missing from the grounding: "
            'put the Fact itself into the scene\'s text, or give its Argument where="claim"'
        )
    return None


def operand_evidence(claim: Claim, kinds: dict[str, str], subject: Subject) -> list[Evidence]:
    """Where the sound operands of these names and kinds stand in the grounding."""
    evidence: list[Evidence] = []
    for name in kinds:
        value = claim.slots[name]
        facts = facts_in(value)
        if name == "include" and not facts and "numbers" not in kinds.values():
            # A mask of named items, with no numbers beside it, stands where those items do.
            candidates = [facts_in(claim.slots[other]) for other in kinds]
            facts = next(filter(None, candidates), [])
        for at, fact in enumerate(facts):
            argument = name if isinstance(value, Fact) else f"{name}[{at}]"
            evidence.append(Evidence(argument, "grounding", *subject.spans[fact.key]))
    return evidence


def as_argument(value: Any) -> Any:
    """A fact, a list of facts or a mask, as a call writes it."""
    if isinstance(value, Fact):
        return spelled(value.value)
    return [item if isinstance(item, bool) else spelled(item.value) for item in value]
