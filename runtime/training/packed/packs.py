"""The rows of one grounding as one sequence, which holds what they share once."""

from collections.abc import Sequence

from msgspec import Struct, field

from ..examples import Example
from .pointers import Pointer


class Pack(Struct):
    """Examples as a prefix tree in depth-first order.

    Token i sees token j when j <= i < ends[j].
    """

    tokens: list[int] = field(default_factory=list)
    #: Each token's place in its own examples.
    positions: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    #: The output at `sources[n]` must predict `targets[n]`. The examples come in sorted order.
    sources: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    #: The four fields of one pointer after another. A span may take in other rows' tokens, which
    #: its source cannot see.
    pointers: list[int] = field(default_factory=list)


def pack(examples: Sequence[Example], pointers: Sequence[list[Pointer]] = ()) -> Pack:
    """The pack of these examples. `pointers` holds those of each example, if there are any."""
    packed = Pack()
    placed: set[Pointer] = set()
    path: list[int] = []
    # Sorted, each example shares with the one before it all that it shares with any earlier one.
    for index in sorted(range(len(examples)), key=lambda index: examples[index]):
        path = _add(packed, examples[index], path)
        if pointers:
            placed.update(_along(path, pointer) for pointer in pointers[index])
    for pointer in sorted(placed):
        packed.pointers += map(int, pointer)
    return packed


def _add(packed: Pack, example: Example, previous_path: list[int]) -> list[int]:
    """Add an example, and return its path: the place in the pack of each token that it reads."""
    # The stop token is only ever predicted.
    inputs = example.tokens[:-1]
    path: list[int] = []
    for place, token in zip(previous_path, inputs, strict=False):
        if packed.tokens[place] != token:
            break
        path.append(place)

    for position in range(len(path), len(inputs)):
        path.append(len(packed.tokens))
        packed.tokens.append(inputs[position])
        packed.positions.append(position)
        packed.ends.append(0)
    for place in path:
        packed.ends[place] = len(packed.tokens)

    packed.sources += path[example.reply_start - 1 :]
    packed.targets += example.reply
    return path


def _along(path: list[int], pointer: Pointer) -> Pointer:
    """A pointer between an example's tokens, as one between their places in the pack."""
    return Pointer(
        kind=pointer.kind,
        source=path[pointer.source],
        start=path[pointer.start],
        end=path[pointer.end - 1] + 1,
    )
