"""Whether a row's numbers are the ones that its claim means: confirmed, contradicted or unread.

A newly generated row marks its claim's names and periods as evidence, and is *bound*: each name is
followed to the reader's addresses, and every word that is left must belong to the row's relation.
A row without such marks, or in an author's own wording, is left to the reader's search.
"""

from fractions import Fraction
from pathlib import Path

from ...source import extended_tools
from ...source.roles import Role
from ...source.text.calls import Paraphrase, read_call
from ...source.text.calls.findings import Contradicted, Unread
from ...source.trajectory import Call, Trajectory
from ..contract import Contract
from ..guard.options import DeclaredCall, read_declared_call
from ..reading import Fault, Reading, Unconfirmed
from ..v1 import V1
from .authors import check_authors_row
from .case import Case
from .grounding import read_grounding
from .kinds import EXTENDED_BINDINGS, V1_BINDINGS, Binding
from .missing import check_absent
from .parts import cut_claim, is_marked
from .unmarked import check_unmarked

__all__ = ["bind"]

_EXTENDED_REGISTRY = Path(extended_tools.__file__).read_bytes()
_V1_FAMILIES = {operation.family: operation for operation in V1.operations}


def bind(row: Trajectory, reading: Reading, contract: Contract, *, new: bool) -> bool:
    """Whether a generated row is confirmed. Raises Fault if it is contradicted.

    A row in tooldefer's own wordings that is `new`, or shows by its marks that it is, also fails
    if it is unread.
    """
    case = Case(cut_claim(reading), reading, read_grounding(row.grounding))
    name = row.origin.relation if row.route == "defer" else row.family
    if name == "absent":
        check_absent(reading, case.grounding)
    binding = _binding_of(name, row, contract)
    if binding is None and new and contract is V1:
        raise Fault(f"{name} has no binding: give it one in validators/binding/kinds.py")
    if binding is None:
        check_authors_row(case, contract)
        return _is_found(row.call, row, case, contract)
    if is_marked(reading):
        _confirm(binding, case)
        return True
    # A claim may name nothing but what is absent. It must count the same once it is stored.
    if name == "absent":
        try:
            _confirm(binding, case)
        except Fault:
            if new:
                raise
        else:
            return True
    elif new:
        raise Fault("a new row must mark its claim's names and periods: see docs/generators.md")
    check_unmarked(case, name)
    if _is_found(row.call, row, case, contract):
        return True
    # The search may take a paraphrase for another line, so only a call that it confirms counts.
    swapped = _swapped(row.call, contract)
    if swapped and _is_found(swapped, row, case, contract) and _is_nearer(swapped, row, contract):
        raise Fault("the claim means the call's two operands the other way round")
    return False


def _binding_of(name: str, row: Trajectory, contract: Contract) -> Binding | None:
    """How to read a row whose wordings are tooldefer's own; None where they may be an author's."""
    if contract is V1:
        return V1_BINDINGS.get(name)
    if contract.name == "extended" and contract.registry == _EXTENDED_REGISTRY:
        return EXTENDED_BINDINGS.get(name) or V1_BINDINGS.get(name)
    if row.route == "tool":
        is_inherited = contract.operation_of(row.call) == _V1_FAMILIES.get(name)
    else:
        is_inherited = name != "absent" and contract.relations[name] is V1.relations.get(name)
    return V1_BINDINGS.get(name) if is_inherited else None


def _confirm(binding: Binding, case: Case) -> None:
    try:
        binding(case)
        for quote in case.parts.quotes:
            case.grounding.check_quote(quote)
    except (Contradicted, Fault) as fault:
        raise Unconfirmed(str(fault)) from None
    except Unread as unread:
        raise Unconfirmed(
            f"a new row must be confirmed, and this one is unread: {unread} "
            "(docs/generators.md says what a wording or a scene has to provide)"
        ) from None


def _swapped(call: Call, contract: Contract) -> Call | None:
    """The call with its two operands exchanged, if it has two."""
    operation = contract.operation_of(call)
    roles = operation.roles if operation else {}
    names = [name for name, role in roles.items() if role is Role.OPERAND]
    if len(names) != 2:
        return None
    first, second = names
    exchanged = {first: call.arguments[second], second: call.arguments[first]}
    return Call(call.name, call.arguments | exchanged)


def _is_nearer(swapped: Call, row: Trajectory, contract: Contract) -> bool:
    """Whether the claim's own number bears the search out, which may misread two like names."""
    other = contract.execute(swapped.as_dict())
    if row.result is None or other["status"] != "ok":
        return False
    try:
        claimed, own = Fraction(str(row.result.claimed)), Fraction(str(row.result.actual))
        return abs(Fraction(str(other["actual"])) - claimed) <= abs(own - claimed)
    except ValueError:
        # A result that is no number, such as a date, is no nearer either way.
        return True


def _is_found(call: Call, row: Trajectory, case: Case, contract: Contract) -> bool:
    """Whether the reader's own search confirms a call, helped by the evidence's paraphrases."""
    operation = contract.operation_of(call)
    if operation is None:
        return False
    if operation.declared:
        live = DeclaredCall(call, operation, case.grounding.document, row.claim)
        if read_declared_call(live).outcome == "confirmed":
            return True
    spans = {name: (span.start, span.end) for name, span in case.reading.spans.items()}
    paraphrases = [
        Paraphrase(spans[name.replace("label", "phrase")], span)
        for name, span in spans.items()
        if name.startswith("label[") and name.replace("label", "phrase") in spans
    ]
    finding = read_call(
        call,
        operation.roles,
        case.grounding.document,
        row.claim,
        paraphrases=paraphrases,
        vocabulary=operation.vocabulary,
        unit=operation.unit,
    )
    return finding.outcome == "confirmed"
