"""A transformers chat model in this process."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...prompt.native import Tools
from ...prompt.reasoning import opened_reasoning
from ...source.errors import InputError
from .interface import Reply, Request, schema_of, with_tools
from .pretrained import context_length, load_pretrained, pretrained_identity, stop_tokens

if TYPE_CHECKING:
    from .decoding import Row
    from .narrowed import Narrower
    from .prefixes import PrefixReader


@dataclass
class LocalModel:
    """A chat model that runs here, on a GPU if there is one. It needs the `model` extra.

    It is loaded at the first call, so a run that a journal answers in full never loads it.
    """

    #: A Hugging Face model name or a folder.
    name: str
    #: The most rows that are decoded together.
    batch_size: int = 16
    #: A model and its tokenizer that are in memory already, in place of loading `name`.
    loaded: tuple[Any, Any] | None = None
    #: Function schemas that go with every request, for a model that makes native calls.
    tools: Tools = field(default=(), repr=False)

    @property
    def identity(self) -> str:
        """The name, and for a folder the state of its weights."""
        return with_tools(pretrained_identity(self.name), self.tools)

    def complete(self, requests: Sequence[Request], max_tokens: int) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and reply. A prompt that is too long fails, and is not cut.

        A narrowed reply is bounded by its schema, and not by `max_tokens`, so it is never cut off.
        """
        model, tokenizer = self._parts
        # These import torch, which loading the model has shown to be there.
        from .decoding import Batcher, Row
        from .prefixes import PrefixReader, reading_order

        context = context_length(model)
        prompts: dict[int, list[int]] = {}
        openings: dict[int, str] = {}
        for index, request in enumerate(requests):
            text = _render(tokenizer, request, self.tools)
            openings[index] = opened_reasoning(text)
            prompt = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
            if len(prompt) < context:
                prompts[index] = prompt
            else:
                reason = f"the prompt has {len(prompt):,} tokens, and the model reads {context:,}"
                yield index, Reply(error=reason)

        reader = PrefixReader(model)
        batcher = Batcher(reader, self._stops, self.batch_size, context)
        for index in reading_order(prompts):
            prompt = prompts[index]
            room = context - len(prompt)
            if schema := schema_of(requests[index]):
                yield index, self._narrowed_reply(reader, prompt, schema, room)
                continue
            for row in batcher.add(Row(index=index, prompt=prompt, limit=min(max_tokens, room))):
                yield row.index, self._free_reply(row, openings[row.index])
        for row in batcher.finish():
            yield row.index, self._free_reply(row, openings[row.index])

    def _free_reply(self, row: "Row", opening: str) -> Reply:
        _, tokenizer = self._parts
        stopped = row.written[-1] in self._stops
        tokens = row.written[:-1] if stopped else row.written
        # Special tokens stay, since some models mark their reasoning and their calls with them.
        written = tokenizer.decode(tokens, skip_special_tokens=False)
        confidence = math.exp(row.log_probability)
        return Reply(content=opening + written, confidence=confidence, truncated=not stopped)

    def _narrowed_reply(
        self, reader: "PrefixReader", prompt: list[int], schema: str, room: int
    ) -> Reply:
        narrower = self._narrower
        try:
            written, log_probability = narrower.write(reader, prompt, schema, room)
        except ValueError as error:
            return Reply(error=str(error))
        confidence = None if log_probability is None else math.exp(log_probability)
        return Reply(content=written, confidence=confidence, narrowed=True)

    @cached_property
    def _narrower(self) -> "Narrower":
        if not find_spec("llguidance"):
            raise InputError("narrowed decoding needs `pip install 'tooldefer[model]'`")
        from .narrowed import Narrower

        try:
            return Narrower(*self._parts, self._stops)
        except ValueError as error:
            raise InputError(
                f"the replies of {self.name} cannot be narrowed: {error}; give --decoding free"
            ) from None

    @cached_property
    def _stops(self) -> set[int]:
        model, tokenizer = self._parts
        return {tokenizer.eos_token_id, *stop_tokens(model)} - {None}

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        model, tokenizer = self.loaded or load_pretrained(self.name, "AutoModelForCausalLM")
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template; name an instruction-tuned model")
        if self.tools and not _shows_tools(tokenizer, self.tools):
            raise InputError(
                f"the chat template of {self.name} drops tools, so it cannot make native calls"
            )
        return model, tokenizer


def _render(tokenizer: Any, request: Request, tools: Tools) -> str:
    return tokenizer.apply_chat_template(
        request,
        tools=list(tools) or None,
        add_generation_prompt=True,
        tokenize=False,
        enable_thinking=False,
    )


def _shows_tools(tokenizer: Any, tools: Tools) -> bool:
    request = [{"role": "user", "content": "?"}]
    return _render(tokenizer, request, tools) != _render(tokenizer, request, ())
