"""A release's chat views as a trainer sees them: through one model's chat template and tokenizer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from msgspec import Struct

from ..prompt.chat import Message
from ..source.errors import InputError
from .record import Manifest, read_manifest
from .stored import plain_file

#: TRL's SFTConfig cuts rows at this length unless it is told otherwise.
DEFAULT_MAX_LENGTH = 1024
_NAMED_ROWS = 20
_BATCH = 256
_WORD = re.compile(r"-?\w+(?:[.-]\w+)*")


class Fault(Struct, frozen=True):
    """Something that the template does to some rows, with the id of the first."""

    what: str
    rows: int
    first: str


class ConfigReport(Struct, frozen=True):
    rows: int
    #: What makes the config unfit to train this model on, and what is only worth knowing.
    faults: list[Fault]
    notes: list[Fault]
    #: Tokens in a row, reply included. None if the template renders no row.
    median_tokens: int | None
    p99_tokens: int | None
    max_tokens: int | None
    #: How many rows are longer than the limit, and the ids of the first few.
    cut_off: int
    cut_off_ids: list[str]


class TokenizerReport(Struct, frozen=True):
    tokenizer: str
    max_length: int
    configs: dict[str, ConfigReport]
    #: The configs in which every call survives and no row is cut off.
    usable: list[str]

    def __str__(self) -> str:
        width = max(map(len, ("config", *self.configs)))
        lines = [
            f"Tokens with {self.tokenizer}, over train and validation, at a limit of {self.max_length:,}:",
            f"  {'config':{width}}      rows  median     p99     max  cut off  calls",
        ]
        for name, config in self.configs.items():
            tokens = (config.median_tokens, config.p99_tokens, config.max_tokens)
            lengths = "".join(
                f"{'-':>8}" if length is None else f"{length:8,}" for length in tokens
            )
            verdict = "DO NOT USE" if config.faults else "survive"
            lines.append(
                f"  {name:{width}}{config.rows:10,}{lengths}{config.cut_off:9,}  {verdict}"
            )
        for name, config in self.configs.items():
            for kind, faults in (("", config.faults), ("note: ", config.notes)):
                lines += [
                    f"{name}: {kind}{fault.what} ({fault.rows:,} rows, first {fault.first})"
                    for fault in faults
                ]
            if config.cut_off and not config.faults:
                named = ", ".join(config.cut_off_ids[:3]) + (", …" if config.cut_off > 3 else "")
                lines.append(
                    f"{name}: raise the limit to {config.max_tokens} to keep the whole reply of {named}"
                )
        return "\n".join([*lines, f"Usable as they are: {', '.join(self.usable) or 'none'}"])


class _Chat(NamedTuple):
    id: str
    request: list[Message]
    #: The target, and in a preference row the rejected reply too.
    replies: list[Message]
    tools: list[Any] | None


def check_tokenizer(folder: Path, name: str, max_length: int | None = None) -> TokenizerReport:
    """Render every train and validation row of a verified release. `name` is a model on the Hub, or its folder."""
    tokenizer, manifest = _load_tokenizer(name), read_manifest(folder)
    limit = max_length or DEFAULT_MAX_LENGTH
    configs = {
        config: _check_config(tokenizer, _chats(folder, manifest, config), limit)
        for config in manifest.configs
        if config not in ("trajectories", "audit")
    }
    usable = [
        config for config, report in configs.items() if not report.faults and not report.cut_off
    ]
    return TokenizerReport(name, limit, configs, usable)


def _load_tokenizer(name: str) -> Any:
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise InputError("--tokenizer needs transformers: pip install transformers") from None
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The loaders raise anything, the Rust one a bare Exception.
        raise InputError(
            f"{name}: no tokenizer could be loaded from a folder or a Hub model of that name: {_first_line(error)}"
        ) from None
    if not tokenizer.chat_template:
        raise InputError(
            f"{name}: the tokenizer has no chat template; name the model's instruct version"
        )
    return tokenizer


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200]


def _chats(folder: Path, manifest: Manifest, config: str) -> Iterator[_Chat]:
    for path in sorted(path for path in manifest.files if path.startswith(f"data/{config}/")):
        with pq.ParquetFile(plain_file(folder, path)) as file:
            for row in (row for batch in file.iter_batches(_BATCH) for row in batch.to_pylist()):
                lists = {
                    column: [json.loads(item) if isinstance(item, str) else item for item in value]
                    for column, value in row.items()
                    if isinstance(value, list)
                }
                if "prompt" in lists:
                    replies = [
                        reply
                        for key in ("completion", "chosen", "rejected")
                        for reply in lists.get(key, [])
                    ]
                    yield _Chat(row["id"], lists["prompt"], replies, lists.get("tools"))
                else:
                    yield _Chat(
                        row["id"],
                        lists["messages"][:-1],
                        lists["messages"][-1:],
                        lists.get("tools"),
                    )


def _check_config(tokenizer: Any, chats: Iterator[_Chat], limit: int) -> ConfigReport:
    rows, lengths, cut_off = 0, Counter[int](), list[str]()
    faults: dict[str, Fault] = {}
    notes: dict[str, Fault] = {}
    for chat in chats:
        rows += 1
        length, *found = _render(tokenizer, chat)
        for tally, whats in zip((faults, notes), found, strict=True):
            for what in sorted(whats):
                earlier = tally.get(what, Fault(what, 0, chat.id))
                tally[what] = Fault(what, earlier.rows + 1, earlier.first)
        if length is not None:
            lengths[length] += 1
            if length > limit and len(cut_off) < _NAMED_ROWS:
                cut_off.append(chat.id)
    return ConfigReport(
        rows=rows,
        faults=list(islice(faults.values(), _NAMED_ROWS)),
        notes=list(notes.values()),
        median_tokens=_percentile(lengths, 50),
        p99_tokens=_percentile(lengths, 99),
        max_tokens=_percentile(lengths, 100),
        cut_off=sum(count for length, count in lengths.items() if length > limit),
        cut_off_ids=cut_off,
    )


def _percentile(lengths: Counter[int], percent: int) -> int | None:
    ordered, total = sorted(lengths), lengths.total()
    passed = zip(ordered, accumulate(lengths[length] for length in ordered), strict=True)
    return next((length for length, rows in passed if 100 * rows >= percent * total), None)


def _render(tokenizer: Any, chat: _Chat) -> tuple[int | None, set[str], set[str]]:
    """The row's length in tokens, its faults and its notes."""

    def render(messages: list[Message], **options: bool) -> str:
        return tokenizer.apply_chat_template(
            messages, tools=chat.tools or None, tokenize=False, **options
        )

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False, verbose=False)

    try:
        opening = render(chat.request, add_generation_prompt=True)
        texts = [render([*chat.request, reply]) for reply in chat.replies]
    except Exception as error:  # A template is a program, and may raise anything.
        return None, {f"the template fails: {_first_line(error)}"}, set()
    faults, notes = set[str](), set[str]()
    for reply, text in zip(chat.replies, texts, strict=True):
        # The operands stand in the grounding too, so only what follows the request can show that they survived.
        before, request, after = text.partition(chat.request[-1]["content"].strip())
        if not request:
            faults.add("the template alters or drops the request")
            continue
        if any(tool["function"]["name"] not in before for tool in chat.tools or ()):
            faults.add("the template silently drops the tool schemas")
        if not text.startswith(opening):
            notes.add(
                "the model is prompted with other text than comes before the reply in training"
            )
        learned = tokenizer.decode(encode(after), clean_up_tokenization_spaces=False)
        if lost := _lost(reply, after):
            faults.add(f"the template silently {lost}")
        elif lost := _lost(reply, learned):
            faults.add(f"the tokenizer {lost}")
        elif _reordered(reply, after):
            notes.add(
                "the template reorders the arguments, so the claimed value may come before its operands"
            )
    return max(len(encode(text)) for text in texts), faults, notes


def _lost(reply: Message, text: str) -> str | None:
    if not reply.get("tool_calls"):
        return None if reply["content"] in text else "alters or drops the reply"
    call, words = reply["tool_calls"][0]["function"], _words(text)
    if call["name"] not in text:
        return "drops the call"
    # Templates spell a call as JSON, XML or Python, but in each an argument's values follow its name.
    for name, value in call["arguments"].items():
        rest = iter(words)
        if not all(
            word in rest for word in _words(f"{name} {json.dumps(value, ensure_ascii=False)}")
        ):
            return "drops or alters the call's values"
    return None


def _reordered(reply: Message, text: str) -> bool:
    rest = iter(_words(text))
    names = reply["tool_calls"][0]["function"]["arguments"] if reply.get("tool_calls") else ()
    return not all(word in rest for word in _words(" ".join(names)))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())
