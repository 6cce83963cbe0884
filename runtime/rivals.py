"""Whether a refutation stands whichever of the grounding's numbers the claim is about."""

from itertools import product

from ..source.numbers import read_numbers
from ..source.roles import Role
from ..source.trajectory import Call
from ..validators.contract import Contract

# Among more, some choice nearly always gives the claimed value by chance.
MAX_CHOICES = 20_000
_FROM_THE_CLAIM = (Role.CHOICE, Role.CLAIMED, Role.CLAIMED_CHANGE, Role.CLAIMED_SCALE, Role.PRECISION)


def is_unrivalled(call: Call, grounding: str, contract: Contract) -> bool:
    """Whether every choice of operands was tried, and none supports the claim.

    They cannot all be tried if the call takes a list, a mask or a text from the grounding.
    """
    operation = contract.operation_of(call)
    if operation is None:
        return False
    chosen = {name: role for name, role in operation.roles.items() if role not in _FROM_THE_CLAIM}
    if set(chosen.values()) != {Role.OPERAND} or not all(isinstance(call.arguments[name], str) for name in chosen):
        return False
    printed = {number.printed for number in read_numbers(grounding)}
    # A dash is 0, and a claim about a cost may leave out the minus that a table gives it.
    values = {"0", *printed, *(text.removeprefix("-") for text in printed)}
    if len(values) ** len(chosen) > MAX_CHOICES:
        return False
    rivals = (call.arguments | dict(zip(chosen, own, strict=True)) for own in product(values, repeat=len(chosen)))
    return all(contract.execute({"name": call.name, "arguments": rival}).get("label") != "1" for rival in rivals)
