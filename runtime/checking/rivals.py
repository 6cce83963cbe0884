"""Whether a refutation stands whichever of the grounding's numbers the claim is about."""

from collections.abc import Iterator, Mapping
from itertools import chain, combinations_with_replacement, islice, product
from typing import Any

from ...source.roles import Role
from ...source.text.numbers import read_numbers
from ...source.trajectory import Call
from ...validators.contract import Contract

# Among more, some choice nearly always gives the claimed value by chance.
MAX_CHOICES = 20_000
_FROM_THE_CLAIM = (
    Role.CHOICE,
    Role.CLAIMED,
    Role.CLAIMED_CHANGE,
    Role.CLAIMED_SCALE,
    Role.PRECISION,
)

_Choices = Iterator[dict[str, Any]]


def is_unrivalled(call: Call, grounding: str, contract: Contract) -> bool:
    """Whether the call's rivals could all be tried, and none supports the claim.

    Only a call whose operands are single numbers, or one list under a mask, has rivals that can be listed.
    """
    operation = contract.operation_of(call)
    if operation is None:
        return False
    chosen = {name: role for name, role in operation.roles.items() if role not in _FROM_THE_CLAIM}
    printed = {number.printed for number in read_numbers(grounding)}
    # A dash is 0, and a claim about a cost may leave out the minus that a table gives it.
    values = sorted({"0", *printed, *(text.removeprefix("-") for text in printed)})
    choices = list(islice(_choices(call.arguments, chosen, values), MAX_CHOICES + 1))
    return 0 < len(choices) <= MAX_CHOICES and all(
        contract.execute({"name": call.name, "arguments": call.arguments | choice}).get("label")
        != "1"
        for choice in choices
    )


def _choices(
    arguments: Mapping[str, Any], chosen: Mapping[str, Role], values: list[str]
) -> _Choices:
    kinds = {(role, type(arguments[name])): name for name, role in chosen.items()}
    if set(kinds) == {(Role.OPERAND, str)}:
        yield from (
            dict(zip(chosen, own, strict=True)) for own in product(values, repeat=len(chosen))
        )
    elif len(chosen) == 2 and set(kinds) == {(Role.OPERAND, list), (Role.MASK, list)}:
        items, mask = kinds[Role.OPERAND, list], kinds[Role.MASK, list]
        own = arguments[items]
        no_longer = chain.from_iterable(
            combinations_with_replacement(values, n + 1) for n in range(len(own))
        )
        one_forgotten = ((*own, value) for value in values)
        yield from (
            {items: list(rival), mask: [True] * len(rival)}
            for rival in chain(no_longer, one_forgotten)
        )
