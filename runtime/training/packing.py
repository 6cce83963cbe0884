"""Rows as tokens, and the rows of one grounding as one sequence that holds what they share once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from msgspec import Struct

from ...prompt.chat import Message, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.errors import InputError
from ...source.trajectory import Trajectory
from .pointers import Pointer, pointers_of

# Attention grows with the square of a sequence, so a larger group is packed in parts.
PACK_ROWS = 16


class Example(NamedTuple):
    """A row as the model meets it: the request, then from `reply_start` the reply and the stop token."""

    tokens: list[int]
    reply_start: int


class Pack(Struct):
    """Examples as a prefix tree in depth-first order. Token i sees token j when j <= i < ends[j]."""

    tokens: list[int]
    positions: list[int]
    ends: list[int]
    #: The output at `sources[n]` must predict `targets[n]`. The examples follow each other in sorted order.
    sources: list[int]
    targets: list[int]
    #: The fields of one pointer after another. A span may take in other rows' tokens, which its source cannot see.
    pointers: list[int]


def pack(examples: Iterable[Example], pointers: Iterable[list[Pointer]] = ()) -> Pack:
    """`pointers` holds those of each example, if there are any."""
    packed = Pack([], [], [], [], [], [])
    path: list[int] = []
    placed: set[Pointer] = set()
    for (tokens, reply_start), own in sorted(zip_longest(examples, pointers, fillvalue=[])):
        # The stop token is only ever predicted.
        inputs = tokens[:-1]
        pairs = zip(path, inputs, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: packed.tokens[pair[0]] == pair[1], pairs))
        first, added = len(packed.tokens), len(inputs) - shared
        path[shared:] = range(first, first + added)
        packed.tokens += inputs[shared:]
        packed.positions += range(shared, len(inputs))
        packed.ends += [0] * added
        for index in path:
            packed.ends[index] = first + added
        packed.sources += path[reply_start - 1 :]
        packed.targets += tokens[reply_start:]
        placed.update(
            Pointer(kind, path[source], path[start], path[end - 1] + 1)
            for kind, source, start, end in own
        )
    packed.pointers = [int(field) for pointer in sorted(placed) for field in pointer]
    return packed


def group_rows(rows: Iterable[Trajectory]) -> list[list[Trajectory]]:
    groups: dict[str, list[Trajectory]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return [
        group[start : start + PACK_ROWS]
        for group in groups.values()
        for start in range(0, len(group), PACK_ROWS)
    ]


class Encoder:
    """Turns rows into examples under a tokenizer's chat template."""

    def __init__(self, tokenizer: Any, prompt: Prompt, max_length: int) -> None:
        if not tokenizer.chat_template:
            raise InputError(
                f"{tokenizer.name_or_path} has no chat template; choose an instruction-tuned --base"
            )
        self._tokenizer, self._prompt, self._max_length = tokenizer, prompt, max_length
        self.stop_token = self._end_of_turn()

    def encode(self, rows: Sequence[Trajectory]) -> list[Example]:
        # Request and reply are tokenized apart, as they are in use. Some templates render a finished turn otherwise.
        requests, replies = map(self._tokens, self._texts(rows))
        examples = [
            Example([*a, *b, self.stop_token], len(a))
            for a, b in zip(requests, replies, strict=True)
        ]
        for row, example in zip(rows, examples, strict=True):
            if len(example.tokens) > self._max_length:
                raise InputError(
                    f"{row.split} row {row.id} is {len(example.tokens):,} tokens long, so the limit of "
                    f"{self._max_length:,} would cut off its target. Raise --max-length if the model allows it, "
                    "or build the release with the compact prompt"
                )
        return examples

    def pointers(self, rows: Sequence[Trajectory]) -> list[list[Pointer]]:
        """Each row's pointers, as places in its example."""
        requests, replies = self._texts(rows)
        asked, written = (self._encoded(texts).encodings for texts in (requests, replies))
        return [
            list(_in_tokens(*parts))
            for parts in zip(rows, requests, replies, asked, written, strict=True)
        ]

    def _texts(self, rows: Sequence[Trajectory]) -> tuple[list[str], list[str]]:
        requests = [
            self._render(request_messages(self._prompt, row.grounding, row.claim)) for row in rows
        ]
        return requests, [text_reply(row.call)["content"] for row in rows]

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        return self._encoded(texts)["input_ids"]

    def _encoded(self, texts: list[str]) -> Any:
        return self._tokenizer(texts, add_special_tokens=False, verbose=False)

    def _render(self, messages: list[Message]) -> str:
        opens_reply = messages[-1]["role"] == "user"
        return self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=opens_reply, enable_thinking=False
        )

    def _end_of_turn(self) -> int:
        """The special token with which the template closes a reply. It is not always the tokenizer's `eos_token`."""
        turns = [{"role": "user", "content": "?"}, {"role": "assistant", "content": "REPLY"}]
        closing = self._tokens([self._render(turns).rpartition("REPLY")[2]])[0]
        special = self._tokenizer.added_tokens_decoder
        stop = next(
            (t for t in closing if t in special and special[t].special),
            self._tokenizer.eos_token_id,
        )
        if stop is None:
            raise InputError(
                f"{self._tokenizer.name_or_path} has no token that ends a reply; choose another --base"
            )
        return stop


def _in_tokens(
    row: Trajectory, request: str, reply: str, asked: Any, written: Any
) -> Iterator[Pointer]:
    for kind, source, start, end in pointers_of(row, request, reply):
        first, last = asked.char_to_token(start), asked.char_to_token(end - 1)
        if source < len(request):
            token = asked.char_to_token(source)
        else:
            # A token is chosen at the one before it.
            token = len(asked) + written.char_to_token(source - len(request)) - 1
        if None not in (token, first, last):
            yield Pointer(kind, token, first, last + 1)
