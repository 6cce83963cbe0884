"""The last gate: every config loads through `datasets`, as a user will load it."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow.parquet as pq

from ...source.errors import CheckError
from ...source.trajectory import Split
from ..record import Manifest
from .parquet import COLUMNS, view_pattern

#: A larger release is streamed, since loading it would write some 30 kB a row to a cache.
MOST_CACHED_ROWS = 5000


def config_rows(manifest: Manifest, config: str, split: Split) -> int:
    record = manifest.splits[split]
    return record.rows - record.model_labelled if config == "preference" else record.rows


def check_loading(folder: Path, manifest: Manifest) -> None:
    """Each split of each config must come from its own files, with its own rows, and decode to what is stored."""
    streaming = sum(split.rows for split in manifest.splits.values()) > MOST_CACHED_ROWS
    with (
        TemporaryDirectory(prefix="tooldefer-") as scratch,
        _offline(Path(scratch)) as load_dataset,
    ):
        # datasets reads a folder's path as a glob pattern, so it is given a plain one.
        alias = Path(scratch, "release")
        alias.mkdir()
        shutil.copy(folder / "README.md", alias)
        (alias / "data").symlink_to(folder / "data")
        for config, splits in manifest.configs.items():
            try:
                name = None if config == next(iter(manifest.configs)) else config
                loaded = load_dataset(
                    str(alias), name, streaming=streaming, cache_dir=f"{scratch}/cache"
                )
                if list(loaded) != splits:
                    raise ValueError(f"it has the splits {list(loaded)}")
                for split in splits:
                    files = sorted(folder.glob(view_pattern(config, split)))
                    _compare(loaded[split], files, config, config_rows(manifest, config, split))
            except Exception as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                raise CheckError(
                    f"config {config} does not load through datasets: {error!r:.500}"
                ) from None


def _compare(dataset: Any, files: list[Path], config: str, rows: int) -> None:
    stored = sum(pq.read_metadata(file).num_rows for file in files)
    declared = dataset.info.splits[str(dataset.split)].num_examples
    if {stored, declared} != {rows}:
        raise ValueError(
            f"{dataset.split} should have {rows} rows, but its files have {stored} and the card {declared}"
        )
    if getattr(dataset, "num_shards", len(files)) != len(files):
        raise ValueError(f"{dataset.split} comes from {dataset.num_shards} files, not {len(files)}")
    expected = next(pq.ParquetFile(files[0]).iter_batches(16)).to_pylist()
    for row in expected:
        for name, kind in COLUMNS[config].items():
            if kind != "string" and row[name] is not None:
                row[name] = (
                    list(map(json.loads, row[name])) if kind == "list" else json.loads(row[name])
                )
    if json.dumps(list(dataset.take(len(expected)))) != json.dumps(expected):
        raise ValueError(
            f"the first rows of {dataset.split} come back changed; is there a float in a tool's schema?"
        )


@contextmanager
def _offline(scratch: Path) -> Iterator[Any]:
    """`load_dataset`, silent, and with no network or lasting cache. The process's own settings are put back."""
    import datasets
    from datasets import config
    from datasets.utils import logging

    settings = {
        "HF_HUB_OFFLINE": True,
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "HF_DATASETS_CACHE": scratch / "cache",
    }
    # Streaming would import torch, if it is installed, and that takes seconds.
    settings["TORCH_AVAILABLE"] = False
    before = {name: getattr(config, name) for name in settings}
    bars, verbosity = datasets.is_progress_bar_enabled(), logging.get_verbosity()
    for name, value in settings.items():
        setattr(config, name, value)
    datasets.disable_progress_bars()
    logging.set_verbosity_error()
    try:
        yield datasets.load_dataset
    finally:
        for name, value in before.items():
            setattr(config, name, value)
        logging.set_verbosity(verbosity)
        if bars:
            datasets.enable_progress_bars()
