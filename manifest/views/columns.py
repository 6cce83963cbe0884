"""The kinds of column that a config can have, and how each is stored in Arrow."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from ...prompt.chat import Message, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.trajectory import Trajectory

_encode = msgspec.json.Encoder().encode


class Kind(Enum):
    """What a column holds. Only `datasets` 4.7 and later decode the two kinds of JSON."""

    TEXT = auto()
    #: A list of chat messages that have a role and a content, and nothing else.
    MESSAGES = auto()
    #: A value whose keys differ from row to row, as JSON text. A struct would give every row the
    #: keys of all the others.
    JSON = auto()
    #: A list of such values.
    JSON_LIST = auto()


class Shared(NamedTuple):
    """What all the rows of a release have in common."""

    prompt: Prompt
    canary: str


class Example(NamedTuple):
    """A trajectory with its chat messages, which are made once for all the configs."""

    row: Trajectory
    request: list[Message]
    #: The target, as strict JSON in the assistant's `content`.
    reply: Message
    shared: Shared


def example_of(row: Trajectory, shared: Shared) -> Example:
    """What the columns of every config are rendered from."""
    request = request_messages(shared.prompt, row.grounding, row.claim)
    return Example(row, request, text_reply(row.call), shared)


@dataclass(frozen=True)
class Column:
    """One column of a config: its kind, and the value that an example gives it."""

    kind: Kind
    value: Callable[[Example], Any]

    @property
    def arrow_type(self) -> pa.DataType:
        """The type under which parquet stores it."""
        return _TYPES[self.kind]

    def array(self, examples: Sequence[Example]) -> pa.Array:
        """The column of these examples."""
        values = [self.value(example) for example in examples]
        # The tools' schemas are the same in every row, and slow to encode.
        if all(value is values[0] for value in values):
            return pa.concat_arrays([self._array(values[:1])] * len(values))
        return self._array(values)

    def decode(self, stored: Any) -> Any:
        """A value as pyarrow returns it, with its JSON parsed."""
        if self.kind is Kind.JSON:
            return None if stored is None else json.loads(stored)
        if self.kind is Kind.JSON_LIST:
            return [json.loads(item) for item in stored]
        return stored

    def _array(self, values: list[Any]) -> pa.Array:
        # Arrow builds no JSON type from Python values, but it can view bytes as one.
        if self.kind is Kind.JSON:
            texts = [None if value is None else _encode(value) for value in values]
            return pa.array(texts, pa.binary()).view(self.arrow_type)
        if self.kind is Kind.JSON_LIST:
            lists = [[_encode(item) for item in value] for value in values]
            return pa.array(lists, pa.list_(pa.binary())).view(self.arrow_type)
        return pa.array(values, self.arrow_type)


_MESSAGE = pa.struct({"role": pa.string(), "content": pa.string()})
# Parquet calls a list's item "element", so under that name a schema reads back unchanged.
_TYPES = {
    Kind.TEXT: pa.string(),
    Kind.MESSAGES: pa.list_(pa.field("element", _MESSAGE)),
    Kind.JSON: pa.json_(),
    Kind.JSON_LIST: pa.list_(pa.field("element", pa.json_())),
}
