"""Rows as the tokens that a model is trained on, in groups that share a grounding."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...prompt.chat import Message, request_messages, text_reply
from ...prompt.selector import Prompt
from ...source.errors import InputError
from ...source.trajectory import Trajectory

# A group runs at once, so this bounds a step's memory.
_MOST_ROWS_A_GROUP = 16

#: Rows of one grounding.
Group = list[Trajectory]


class Example(NamedTuple):
    """A row's tokens: the request, then from `reply_start` the reply and the stop token."""

    tokens: list[int]
    reply_start: int

    @property
    def reply(self) -> list[int]:
        """The tokens that the model learns to write."""
        return self.tokens[self.reply_start :]


def group_rows(rows: Iterable[Trajectory]) -> list[Group]:
    """The rows by grounding. A grounding with more than 16 makes several groups."""
    by_grounding: dict[str, Group] = {}
    for row in rows:
        by_grounding.setdefault(row.group, []).append(row)
    groups: list[Group] = []
    for group in by_grounding.values():
        for start in range(0, len(group), _MOST_ROWS_A_GROUP):
            groups.append(group[start : start + _MOST_ROWS_A_GROUP])
    return groups


class Encoder:
    """Turns rows into examples under a tokenizer's chat template."""

    def __init__(self, tokenizer: Any, prompt: Prompt, max_length: int) -> None:
        if not tokenizer.chat_template:
            raise InputError(
                f"{tokenizer.name_or_path} has no chat template; choose an instruction-tuned --base"
            )
        self._tokenizer = tokenizer
        self._prompt = prompt
        self._max_length = max_length
        #: The token that ends every example.
        self.stop_token = self._end_of_turn()

    def encode(self, rows: Sequence[Trajectory]) -> list[Example]:
        """Each row's example. Raises InputError for one that is longer than `max_length`."""
        # Request and reply are tokenized apart, as they are in use. Some templates render a
        # finished turn otherwise.
        requests = self.tokenize([self.request_text(row) for row in rows])["input_ids"]
        replies = self.tokenize([self.reply_text(row) for row in rows])["input_ids"]
        examples: list[Example] = []
        for row, request, reply in zip(rows, requests, replies, strict=True):
            tokens = [*request, *reply, self.stop_token]
            if len(tokens) > self._max_length:
                raise InputError(
                    f"{row.split} row {row.id} is {len(tokens):,} tokens long, so the limit of "
                    f"{self._max_length:,} would cut off its target. Raise --max-length if the "
                    "model allows it, or build the release with the compact prompt"
                )
            examples.append(Example(tokens, reply_start=len(request)))
        return examples

    def request_text(self, row: Trajectory) -> str:
        """All that the model reads before it replies to the row."""
        return self._render(request_messages(self._prompt, row.grounding, row.claim))

    def reply_text(self, row: Trajectory) -> str:
        """The row's call, as the model is to write it."""
        return text_reply(row.call)["content"]

    def tokenize(self, texts: list[str]) -> Any:
        """The tokenizer's encoding of each text, with no token added."""
        return self._tokenizer(texts, add_special_tokens=False, verbose=False)

    def _render(self, messages: list[Message]) -> str:
        opens_reply = messages[-1]["role"] == "user"
        return self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=opens_reply, enable_thinking=False
        )

    def _end_of_turn(self) -> int:
        """The special token with which the template closes a reply. It may not be `eos_token`."""
        turns = [{"role": "user", "content": "?"}, {"role": "assistant", "content": "REPLY"}]
        _, _, closing = self._render(turns).rpartition("REPLY")
        added = self._tokenizer.added_tokens_decoder
        for token in self.tokenize([closing])["input_ids"][0]:
            if token in added and added[token].special:
                return token
        if self._tokenizer.eos_token_id is None:
            raise InputError(
                f"{self._tokenizer.name_or_path} has no token that ends a reply; "
                "choose another --base"
            )
        return self._tokenizer.eos_token_id
