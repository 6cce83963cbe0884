"""The dataset card, README.md: a header that `datasets` obeys, and a text for people."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from ...prompt.selector import Prompt
from ...source.canonical import canonical_json
from ...source.terminal import escaped
from ...source.trajectory import Route, Trajectory
from ..record import TABLES, Manifest
from ..review.standing import describe_bound
from ..sources import record_of
from ..views.columns import Kind
from ..views.configs import Config, configs_of
from ..views.loading import count_rows
from .licences import hub_licence
from .marking import pair_twins
from .mix import MIX

# The Hub's size categories, each by the rows that it stays under.
_SIZES = {
    10**3: "n<1K",
    10**4: "1K<n<10K",
    10**5: "10K<n<100K",
    10**6: "100K<n<1M",
    10**7: "1M<n<10M",
    10**8: "10M<n<100M",
}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_OPENING = re.compile(r"^(\d*)([#+=.)-])")


def render_card(
    folder: Path, manifest: Manifest, prompt: Prompt, sample: Sequence[Trajectory]
) -> str:
    """The card of the release in `folder`. `sample` holds some of its train groups, whole."""
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "text": _as_text,
        "paragraphs": _as_paragraphs,
        "at_most": describe_bound,
        "fenced": _fenced,
        "json": canonical_json,
        "n": "{:,}".format,
        "percent": "{:.1%}".format,
    }
    template = environment.from_string(Path(__file__).with_name("card.md.j2").read_text("utf-8"))
    body = template.render(
        m=manifest,
        card=manifest.recipe.card,
        title=_title(manifest),
        mix=MIX,
        prompt=prompt,
        configs=configs_of(manifest),
        tables=len(manifest.table_files()),
        table_rows={name: split.domains.get(TABLES, 0) for name, split in manifest.splits.items()},
        example=_example(sample),
        families=_families(manifest),
    )
    header = yaml.safe_dump(_header(folder, manifest), sort_keys=False, width=1000)
    return f"---\n{header}---\n\n{body}"


def _title(manifest: Manifest) -> str:
    if name := manifest.recipe.card.name:
        return name
    suffix = "" if manifest.toolset == "v1" else f" ({manifest.toolset} toolset)"
    return f"Tool-selector data{suffix}"


def _example(sample: Sequence[Trajectory]) -> Sequence[Trajectory]:
    """The twins with the shortest grounding, or none if no train row has its twin beside it."""
    generated = [row for row in sample if row.split == "train" and not row.origin.is_labelled]
    twins = [rows for rows in pair_twins(generated) if len(rows) == 2]
    return min(twins, key=lambda rows: len(rows[0].grounding), default=[])


def _families(manifest: Manifest) -> list[tuple[str, Route]]:
    """Each family with its route, the tools first."""
    routes: dict[str, Route] = {}
    for split in manifest.splits.values():
        routes |= {name: count.route for name, count in split.families.items()}
    return sorted(routes.items(), key=lambda item: (item[1] != "tool", item[0]))


def _header(folder: Path, manifest: Manifest) -> dict[str, Any]:
    rows = sum(split.rows for split in manifest.splits.values())
    size = next((name for most, name in _SIZES.items() if rows < most), "100M<n<1B")
    configs = configs_of(manifest)
    entries = [_config_entry(manifest, config) for config in configs]
    entries[0]["default"] = True
    return {
        "pretty_name": escaped(_title(manifest)),
        **_license_entry(manifest.license),
        "language": ["en"],
        "task_categories": ["text-generation"],
        "tags": ["function-calling", "tool-use", "fact-checking", "synthetic", "tooldefer"],
        "size_categories": [size],
        "configs": entries,
        "dataset_info": [_info_entry(folder, manifest, config) for config in configs],
    }


def _license_entry(license: str) -> dict[str, str]:
    return {"license": hub_licence(license)} if license else {}


def _config_entry(manifest: Manifest, config: Config) -> dict[str, Any]:
    paths = manifest.view_files(config.name)
    hashes = "".join(manifest.files[path].sha256 for path in paths)
    splits = manifest.configs[config.name]
    return {
        "config_name": config.name,
        # A local folder's cache key is its name and this header, so it must change with the rows.
        "description": f"content {record_of(hashes.encode()).sha256}",
        "data_files": [{"split": split, "path": config.pattern(split)} for split in splits],
    }


def _info_entry(folder: Path, manifest: Manifest, config: Config) -> dict[str, Any]:
    entry: dict[str, Any] = {"config_name": config.name}
    # Before `datasets` 4.7, one JSON feature anywhere in the card stops every config from loading.
    if not config.has_json:
        entry["features"] = [_feature(name, column.kind) for name, column in config.columns.items()]
    entry["splits"] = [
        {"name": split, "num_bytes": 0, "num_examples": count_rows(folder, config, split)}
        for split in manifest.configs[config.name]
    ]
    return entry


def _feature(name: str, kind: Kind) -> dict[str, Any]:
    if kind is Kind.MESSAGES:
        return {"name": name, "list": [_feature("role", Kind.TEXT), _feature("content", Kind.TEXT)]}
    return {"name": name, "dtype": "string"}


def _as_text(value: str) -> str:
    """A user's words on one line, as text and never as Markdown or HTML."""
    return _MARKUP.sub(r"\\\g<0>", escaped(" ".join(value.split())))


def _as_paragraphs(value: str) -> str:
    """The same for a text with empty lines in it. No paragraph opens a heading, list or rule."""
    paragraphs = [_as_text(part) for part in re.split(r"\n\s*\n", value.strip())]
    return "\n\n".join(_BLOCK_OPENING.sub(r"\1\\\2", part) for part in paragraphs)


def _fenced(value: str) -> str:
    """A code block that no run of backticks in the value can close."""
    longest = max(len(run) for run in re.findall("`*", value))
    fence = "`" * max(3, longest + 1)
    return f"{fence}text\n{escaped(value)}\n{fence}"
