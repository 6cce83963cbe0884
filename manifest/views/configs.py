"""The configs of a release. To add one, add a record to `CONFIGS`.

Writing, reading back, the loading check and the card all follow from the records. A released
record never changes, since stored releases are verified against it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import pyarrow as pa

from ...prompt.chat import Message, native_reply, text_reply
from ...source.errors import CheckError, InputError
from ...source.trajectory import SPLITS, Split, Trajectory
from ..recipe import unknown_name
from ..record import MANIFEST, Manifest
from .columns import Column, Example, Kind


@dataclass(frozen=True)
class Config:
    """One view of the trajectories, which `load_dataset` offers by its name."""

    name: str
    columns: Mapping[str, Column]
    #: For the card, in Markdown: what a row holds, and who should use it.
    holds: str
    suits: str
    splits: tuple[Split, ...] = ("train", "validation")
    #: Whether a trajectory of those splits has a row here.
    takes: Callable[[Trajectory], bool] = lambda row: True

    @property
    def schema(self) -> pa.Schema:
        """The schema of its parquet files."""
        return pa.schema({name: column.arrow_type for name, column in self.columns.items()})

    @property
    def has_json(self) -> bool:
        """Whether loading it takes `datasets` 4.7 or later."""
        return any(column.kind in (Kind.JSON, Kind.JSON_LIST) for column in self.columns.values())

    def has_row(self, row: Trajectory) -> bool:
        """Whether a trajectory of any split has a row here."""
        return row.split in self.splits and self.takes(row)

    def decode(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A row as pyarrow returns it, with its JSON parsed."""
        return {name: column.decode(stored[name]) for name, column in self.columns.items()}

    def path(self, shard: str) -> str:
        """Where a release keeps this view of a shard, such as "train-00000"."""
        return f"data/{self.name}/{shard}.parquet"

    def pattern(self, split: Split) -> str:
        """The glob that finds a split's files."""
        return self.path(f"{split}-*")


def _request(example: Example) -> list[Message]:
    return example.request


def _reply(example: Example) -> list[Message]:
    return [example.reply]


def _chat(example: Example) -> list[Message]:
    return [*example.request, example.reply]


def _native_chat(example: Example) -> list[Message]:
    return [*example.request, native_reply(example.row.call)]


def _rejected_reply(example: Example) -> list[Message]:
    rejected = example.row.rejected
    return [text_reply(rejected)] if rejected else []


def _fields(kind: Kind, *names: str) -> dict[str, Column]:
    """Columns that copy the trajectory's fields of these names."""
    return {name: Column(kind, attrgetter(f"row.{name}")) for name in names}


_TAGS = _fields(Kind.TEXT, "id", "family", "route")
_TRAJECTORY = {
    **_fields(Kind.TEXT, "id", "split", "group", "family", "route", "grounding", "claim"),
    **_fields(Kind.JSON, "call", "result"),
    **_fields(Kind.TEXT, "label"),
    **_fields(Kind.JSON, "rejected", "evidence", "origin"),
}

CONFIGS = (
    Config(
        "sft",
        {"messages": Column(Kind.MESSAGES, _chat), **_TAGS},
        holds="`messages`; the assistant's `content` is the call as strict JSON",
        suits="Any trainer that takes chats, with any chat template. TRL puts the loss on every "
        "token unless `assistant_only_loss=True`",
    ),
    Config(
        "prompt_completion",
        {
            "prompt": Column(Kind.MESSAGES, _request),
            "completion": Column(Kind.MESSAGES, _reply),
            **_TAGS,
        },
        holds="`prompt`, `completion`",
        suits="TRL's `SFTTrainer`, which then puts the loss on the reply alone, with any template",
    ),
    Config(
        "tool_calls",
        {
            "messages": Column(Kind.JSON_LIST, _native_chat),
            "tools": Column(Kind.JSON_LIST, lambda example: example.shared.prompt.tools),
            **_TAGS,
        },
        holds="`messages` with native `tool_calls`, and `tools`",
        suits="Templates that render tool calls with object arguments, such as Qwen's, Llama "
        "3.1's and Gemma 4's. Those of Gemma 3 and SmolLM2 drop the call silently",
    ),
    Config(
        "preference",
        {
            "prompt": Column(Kind.MESSAGES, _request),
            "chosen": Column(Kind.MESSAGES, _reply),
            "rejected": Column(Kind.MESSAGES, _rejected_reply),
            **_TAGS,
        },
        holds="`prompt`, `chosen`, `rejected`",
        suits="TRL's `DPOTrainer` and the like. The rejected reply is a plausible mistake, proven "
        "wrong",
        # Model-labelled rows have no rejected reply.
        takes=lambda row: row.rejected is not None,
    ),
    Config(
        "trajectories",
        _TRAJECTORY,
        holds="the canonical rows, with results, labels and evidence",
        suits="Analysis, and views of your own",
    ),
    Config(
        "audit",
        {
            **_TRAJECTORY,
            "messages": Column(Kind.MESSAGES, _chat),
            "canary": Column(Kind.TEXT, lambda example: example.shared.canary),
        },
        holds="the audit split, which no other config has",
        suits="The final audit alone",
        splits=("audit",),
    ),
)


def configs_named(names: Iterable[str], format_version: int) -> list[Config]:
    """The configs of these known names, as a release of that format stores them."""
    known = {config.name: config for config in CONFIGS}
    configs = [known[name] for name in names]
    return [_with_json_messages(config) for config in configs] if format_version == 1 else configs


def choose_configs(wanted: Sequence[str] | None) -> tuple[str, ...]:
    """The names that a recipe's `configs` asks for, the default config first. None asks for all."""
    known = {config.name: config for config in CONFIGS}
    names = list(dict.fromkeys(wanted or known))
    for name in names:
        if name not in known:
            raise InputError(f"configs: there is no config {name!r}; {unknown_name(name, known)}")
    # A bare `load_dataset` gives the first config, which must never be the audit.
    names.sort(key=lambda name: "audit" in known[name].splits)
    if "audit" in known[names[0]].splits:
        raise InputError('configs: name a config to train on too, such as "sft"')
    return tuple(names)


def configs_of(manifest: Manifest) -> list[Config]:
    """The configs that a release has. Raises CheckError for one that this version lacks."""
    unknown = manifest.configs.keys() - {config.name for config in CONFIGS}
    if unknown:
        raise CheckError(
            f"{MANIFEST}: this tooldefer knows no config {min(unknown)[:80]!a}; upgrade it"
        )
    return configs_named(manifest.configs, manifest.format_version)


def stored_splits(configs: Iterable[Config], paths: Iterable[str]) -> dict[str, list[Split]]:
    """The splits of each config that have a file among a release's paths."""
    patterns = {f"{path.rpartition('-')[0]}-*.parquet" for path in paths}
    return {
        config.name: [split for split in SPLITS if config.pattern(split) in patterns]
        for config in configs
    }


def _with_json_messages(config: Config) -> Config:
    """Format 1 stored every message as JSON text."""
    columns = {
        name: replace(column, kind=Kind.JSON_LIST) if column.kind is Kind.MESSAGES else column
        for name, column in config.columns.items()
    }
    return replace(config, columns=columns)
