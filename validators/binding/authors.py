"""What can be checked of a row in an author's own wording, whose words have no known meaning."""

from ...source.text.calls.findings import Unread
from ...source.text.words import stems_of
from ..contract import Contract
from ..reading import Fault
from .case import Case


def check_authors_row(case: Case, contract: Contract) -> None:
    """Raise Fault if an operand is of another line than the claim names."""
    # A claim that cannot be answered still marks what a call would have copied from it.
    arguments = {name for operation in contract.operations for name in operation.roles}
    for span in case.reading.evidence:
        if span.field == "claim" and span.argument.partition("[")[0] in arguments:
            case.reading.locate(span.argument, "claim")
    try:
        if case.parts.names:
            _check_marked(case)
        else:
            _check_table_row(case)
    except Unread:
        return


def _check_marked(case: Case) -> None:
    """On a topic of v1, the slots that name items are marked."""
    named = {figure for name in case.parts.names for figure in case.grounding.named(name)}
    if "filter" in case.reading.spans:
        return
    for figure in case.operands():
        if figure not in named:
            raise Fault(f"the evidence has {figure.place!a}, which the claim does not name")


def _check_table_row(case: Case) -> None:
    """Operands from one row of a table are not what a claim means that names another row."""
    operands = case.operands()
    if len({figure.row for figure in operands}) != 1 or operands[0].position is None:
        return
    own, said = operands[0], stems_of(case.parts.outline)
    if not own.item.words:
        return
    for rival in case.grounding.document.figures:
        is_beside = (rival.block, rival.position) == (own.block, own.position)
        theirs, ours = rival.item.words - own.names - own.context, own.item.words - rival.names
        if is_beside and theirs and ours and rival.item.words <= said and not ours & said:
            raise Fault(f"the claim names {rival.item.text!a}, and the evidence {own.place!a}")
