"""The dataset card, made from the manifest."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from ...generators.tables.table import DOMAIN
from ...prompt.selector import Prompt
from ...source.canonical import canonical_json
from ...source.trajectory import Trajectory
from ..record import TABLES, FileRecord, Manifest
from ..sources import record_of
from ..views.loading import config_rows
from ..views.parquet import COLUMNS, view_pattern

_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M", "100M<n<1B")


def render_card(
    manifest: Manifest, prompt: Prompt, sample: Sequence[Trajectory], data: Mapping[str, FileRecord]
) -> str:
    """`sample` holds train rows in whole groups, and `data` the records of the parquet and table files."""
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {
        "text": _text,
        "fenced": _fenced,
        "json": canonical_json,
        "n": "{:,}".format,
        "percent": "{:.1%}".format,
    }
    template = environment.from_string((Path(__file__).parent / "card.md.j2").read_text("utf-8"))
    tool = min(
        (row for row in sample if row.route == "tool" and row.split == "train"),
        key=lambda row: len(row.grounding),
    )
    twins = [row for row in sample if row.group == tool.group]
    families = {
        name: count.route
        for split in manifest.splits.values()
        for name, count in split.families.items()
    }
    body = template.render(
        m=manifest,
        prompt=prompt,
        tables=sum(path.startswith(f"{TABLES}/") for path in data),
        table_rows={name: split.domains.get(DOMAIN, 0) for name, split in manifest.splits.items()},
        tool=tool,
        twin=next(row for row in twins[twins.index(tool) :] + twins if row.route == "defer"),
        families=sorted(families.items(), key=lambda item: (item[1] != "tool", item[0])),
    )
    return (
        f"---\n{yaml.safe_dump(_header(manifest, data), sort_keys=False, width=1000)}---\n\n{body}"
    )


def _header(manifest: Manifest, data: Mapping[str, FileRecord]) -> dict[str, Any]:
    rows = sum(split.rows for split in manifest.splits.values())
    configs: list[dict[str, Any]] = []
    infos: list[dict[str, Any]] = []
    for config, splits in manifest.configs.items():
        hashes = "".join(
            data[path].sha256 for path in sorted(data) if path.startswith(f"data/{config}/")
        )
        configs.append(
            {
                "config_name": config,
                **({} if configs else {"default": True}),
                # A local folder's cache key is its name and this header, so the header must change with the rows.
                "description": f"content {record_of(hashes.encode()).sha256}",
                "data_files": [
                    {"split": split, "path": view_pattern(config, split)} for split in splits
                ],
            }
        )
        features = [
            {"name": name, "list": "json"} if kind == "list" else {"name": name, "dtype": kind}
            for name, kind in COLUMNS[config].items()
        ]
        sizes = [
            {"name": split, "num_bytes": 0, "num_examples": config_rows(manifest, config, split)}
            for split in splits
        ]
        infos.append({"config_name": config, "features": features, "splits": sizes})
    return {
        "license": "apache-2.0",
        "language": ["en"],
        "task_categories": ["text-generation"],
        "tags": ["function-calling", "tool-use", "fact-checking", "synthetic", "tooldefer"],
        "size_categories": [_SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]],
        "configs": configs,
        "dataset_info": infos,
    }


def _text(value: str) -> str:
    """A user's words on one line, as text and never as Markdown or HTML."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(value.split()))


def _fenced(value: str, language: str = "text") -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", value)))
    return f"{fence}{language}\n{value}\n{fence}"
