"""Rows as tokens, and the rows of one grounding as one sequence that holds what they share once."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from msgspec import Struct

from ...prompt.chat import Message, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.errors import InputError
from ...source.trajectory import Trajectory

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


def pack(examples: Iterable[Example]) -> Pack:
    packed = Pack([], [], [], [], [])
    path: list[int] = []
    for tokens, reply_start in sorted(examples):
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
    return packed


def group_rows(rows: Iterable[Trajectory]) -> list[list[Trajectory]]:
    groups: dict[str, list[Trajectory]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return [group[start : start + PACK_ROWS] for group in groups.values() for start in range(0, len(group), PACK_ROWS)]


class Encoder:
    """Turns rows into examples under a tokenizer's chat template."""

    def __init__(self, tokenizer: Any, prompt: Prompt, max_length: int) -> None:
        if not tokenizer.chat_template:
            raise InputError(f"{tokenizer.name_or_path} has no chat template; choose an instruction-tuned --base")
        self._tokenizer, self._prompt, self._max_length = tokenizer, prompt, max_length
        self.stop_token = self._end_of_turn()

    def encode(self, rows: Sequence[Trajectory]) -> list[Example]:
        # Request and reply are tokenized apart, as they are in use. Some templates render a finished turn otherwise.
        requests = self._tokens([self._render(request_messages(self._prompt, r.grounding, r.claim)) for r in rows])
        replies = self._tokens([text_reply(row.call)["content"] for row in rows])
        examples = [Example([*a, *b, self.stop_token], len(a)) for a, b in zip(requests, replies, strict=True)]
        for row, example in zip(rows, examples, strict=True):
            if len(example.tokens) > self._max_length:
                raise InputError(
                    f"{row.split} row {row.id} is {len(example.tokens):,} tokens long, so the limit of "
                    f"{self._max_length:,} would cut off its target. Raise --max-length if the model allows it, "
                    "or build the release with the compact prompt"
                )
        return examples

    def _tokens(self, texts: list[str]) -> list[list[int]]:
        return self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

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
        stop = next((t for t in closing if t in special and special[t].special), self._tokenizer.eos_token_id)
        if stop is None:
            raise InputError(f"{self._tokenizer.name_or_path} has no token that ends a reply; choose another --base")
        return stop
