"""The operands on offer where the reader cannot tell which are meant, by each argument's role."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from ....source.arguments import Argument
from ....source.choices import find_sayings
from ....source.deterministic_tools import MAX_ITEMS, MAX_PLACES
from ....source.roles import Role
from ....source.text.calls.arguments import expansions
from ....source.text.calls.currencies import read_rates
from ....source.text.calls.findings import Choice, Contradicted, Unread
from ....source.text.calls.kinds import Kind
from ....source.text.calls.meaning import check_value
from ....source.text.claims import Statement
from ....source.text.dates import read_dates
from ....source.text.documents import Document, Figure
from ....source.text.documents.lines import lines_of, mask_lengths
from ....source.text.periods import read_periods
from ....source.text.quantities import read_quantities
from ....validators.contract import Contract, Operation
from .operands import by_unit, pairs_of
from .schemas import BOOLEAN, Schema, any_of, list_of, one_of
from .stated import STATED

#: A schema for each of some arguments. Any combination of their values is a call.
Shape = dict[str, Schema]

#: The most items that a claim names one by one. A longer list is a whole row or column.
MOST_NAMED = 12
#: A name is not narrowed, beyond its length. The guard looks it up.
_NAME: Schema = {"type": "string", "minLength": 1, "maxLength": 120}


@dataclass
class Offer:
    """What the text that a selector is shown has for one operation."""

    operation: Operation
    #: None for a user's tool.
    kind: Kind | None
    statement: Statement
    document: Document
    contract: Contract

    def shapes(self) -> Iterator[Shape]:
        """The shapes of the arguments that neither the operation nor the claim's number fixes."""
        roles = self.operation.roles
        fixed = (Role.CHOICE, *STATED) if self.statement.value else (Role.CHOICE,)
        open_names = [name for name, role in roles.items() if role not in fixed]
        alone = {name: self._alone(name) for name in open_names}
        for pair, lists in product(self._pairs(), list(self._lists())):
            shape = alone | pair | lists
            if all(schema or self._is_optional(name) for name, schema in shape.items()):
                yield {name: schema for name, schema in shape.items() if schema}

    def _alone(self, name: str) -> Schema:
        """What an argument may be, whatever the others are."""
        if name not in self._list_names:
            return self._item(name)
        if self.operation.roles[name] is Role.OPERAND:
            return any_of(_some_of(line, 1, len(line)) for line in self._addends)
        most = max(MOST_NAMED, len(read_dates(self.document.text)), *mask_lengths(self.document))
        return list_of(self._item(name), 1, min(most, MAX_ITEMS))

    def _item(self, name: str) -> Schema:
        role, declared = self.operation.roles[name], self.operation.declared.get(name)
        if role is Role.OPERAND and self.kind:
            return one_of(figure.quantity.printed for figure in self._figures)
        if role is Role.EXPANDED:
            values = (value for figure in self._figures for value in expansions(figure))
            return one_of(format(value.normalize(), "f") for value in values)
        if role is Role.RATES:
            return one_of([*read_rates(self.document)[0].values(), "1", ""])
        if role is Role.PRECISION:
            return one_of(range(MAX_PLACES + 1))
        if declared and role is not Role.MASK:
            in_claim = declared.where == "claim" or role is Role.CLAIMED_TEXT
            return self._declared(declared, self.statement.claim.text if in_claim else None)
        # A mask and an index go with a list.
        return {}

    def _declared(self, argument: Argument, claim: str | None) -> Schema:
        """An argument of a user's tool, which stands in the claim if one is given."""
        text = claim or self.document.text
        if argument.is_option:
            said = [saying.value for saying in find_sayings(text, argument)]
            unsaid = [] if argument.unsaid is None else [argument.unsaid]
            # A text that has none of the known words may say any value in others.
            return one_of(said + unsaid if said else argument.words)
        if argument.kind in ("date", "dates"):
            return one_of(found.value.isoformat() for found in read_dates(text))
        if argument.kind == "year":
            return one_of(
                str(found.period.year) for found in read_periods(text) if found.period.year
            )
        if argument.kind in ("text", "texts"):
            return _NAME
        # With the figures that print no number, as a dash does, and the numbers that are none.
        figures = [] if claim else [figure.quantity for figure in self._figures]
        numbers = [*figures, *read_quantities(text)]
        return one_of(number.printed for number in numbers if not number.partial)

    def _pairs(self) -> list[Shape]:
        """The two operands of a built-in kind stand in two places, and are in one unit."""
        if not self.kind or len(self.kind.operands) != 2:
            return [{}]
        first, second = self.kind.operands
        pairs = pairs_of(self._figures)
        return [{first: _printed(ones), second: _printed(others)} for ones, others in pairs]

    def _lists(self) -> Iterator[Shape]:
        """A mask, or a list of rates, is as long as the list that it goes with."""
        roles = self.operation.roles
        if Role.RATES in roles.values():
            yield from self._baskets()
        elif Role.MASK not in roles.values():
            yield {}
        else:
            has_numbers = any(roles[name] is Role.OPERAND for name in self._list_names)
            columns = [[found for found in line if not found.total] for line in self._lines]
            lengths = map(len, columns) if has_numbers else mask_lengths(self.document)
            for length in sorted({length for length in lengths if 0 < length <= MAX_ITEMS}):
                whole = [line for line in columns if len(line) == length]
                numbers = one_of([found.quantity.printed for found in line] for line in whole)
                yield self._of_length(length, numbers, list_of(BOOLEAN, length, length))
            if len(self._list_names) > 1:
                yield from self._named()

    def _named(self) -> Iterator[Shape]:
        for length in range(2, MOST_NAMED + 1):
            numbers = any_of(_some_of(line, length, length) for line in self._addends)
            yield self._of_length(length, numbers, {"const": [True] * length})

    def _baskets(self) -> Iterator[Shape]:
        _, stating_rates = read_rates(self.document)
        amounts = [
            figure
            for figure in self._figures
            if figure.quantity.currency and figure not in stating_rates
        ]
        if len({figure.quantity.currency for figure in amounts}) > 1:
            for length in range(2, min(len(amounts), MOST_NAMED) + 1):
                yield self._of_length(length, _some_of(amounts, length, length), {})

    def _of_length(self, length: int, numbers: Schema, mask: Schema) -> Shape:
        shape: Shape = {}
        for name, role in self.operation.roles.items():
            if role is Role.CLAIMED_INDEX:
                shape[name] = one_of(range(length))
            elif role is Role.MASK:
                shape[name] = mask
            elif name in self._list_names:
                is_numbers = role is Role.OPERAND
                shape[name] = numbers if is_numbers else list_of(self._item(name), length, length)
        return shape

    def _is_optional(self, name: str) -> bool:
        return name in self.operation.declared and self.operation.declared[name].optional

    @cached_property
    def _figures(self) -> dict[Figure, None]:
        """In order, those that can be read whole and whose unit the claim does not contradict."""
        return dict.fromkeys(filter(self._fits, self.document.figures))

    def _fits(self, figure: Figure) -> bool:
        try:
            if self.kind and self.kind.result in ("percent", "amount", "scaled"):
                check_value(self.statement, self.document, self.kind, Choice(0, (figure,)))
        except Contradicted:
            return False
        except Unread:
            pass
        return not figure.quantity.partial

    @cached_property
    def _lines(self) -> list[list[Figure]]:
        """The rows and columns that have a figure which fits."""
        lines = lines_of(self.document)
        return [line for line in lines if any(figure in self._figures for figure in line)]

    @cached_property
    def _addends(self) -> list[list[Figure]]:
        """The figures of each line that fit, and that can be in one unit."""
        lines = [[figure for figure in line if figure in self._figures] for line in self._lines]
        if not self.kind:
            return lines
        # A nil may be in any unit, so what goes with it is not in one.
        groups = [ones + others for line in lines for ones, others in by_unit(line)]
        return [group for group in groups if group[0].quantity.number]

    @cached_property
    def _list_names(self) -> list[str]:
        """The arguments that are lists, which roles do not say and the tool's schema does."""
        for tool in self.contract.prompts["full"].tools:
            if tool["function"]["name"] == self.operation.tool:
                given = tool["function"]["parameters"]["properties"]
                return [name for name in self.operation.roles if "items" in given[name]]
        return []


def _some_of(figures: Sequence[Figure], fewest: int, most: int) -> Schema:
    """JSON Schema cannot bound how often an item recurs, so that is left to the guard."""
    if len(figures) < fewest:
        return {}
    return list_of(_printed(figures), fewest, min(most, MAX_ITEMS))


def _printed(figures: Sequence[Figure]) -> Schema:
    """A call may drop the sign of what is negative by its parentheses alone, as an expense is."""
    numbers = sorted(figure.quantity for figure in figures)
    sizes = [number.printed.removeprefix("-") for number in numbers if number.bracketed]
    return one_of([*(number.printed for number in numbers), *sizes])
