"""The last check of a build: every config loads through `datasets`, as a user will load it."""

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
from .configs import Config, configs_of

#: A larger release is streamed, since loading it would write some 30 kB a row to a cache.
MOST_CACHED_ROWS = 5000
_COMPARED_ROWS = 16


def count_rows(folder: Path, config: Config, split: Split) -> int:
    """How many rows a release's files hold of one split of one config."""
    return sum(pq.read_metadata(file).num_rows for file in folder.glob(config.pattern(split)))


def check_loading(folder: Path, manifest: Manifest) -> None:
    """Raises CheckError unless each split of each config loads from its own files, unchanged."""
    streaming = sum(split.rows for split in manifest.splits.values()) > MOST_CACHED_ROWS
    with TemporaryDirectory(prefix="tooldefer-") as scratch, _offline(Path(scratch)) as load:
        # datasets reads a folder's path as a glob pattern, so it is given a plain one.
        alias = Path(scratch, "release")
        alias.mkdir()
        shutil.copy(folder / "README.md", alias)
        (alias / "data").symlink_to(folder / "data")
        for index, config in enumerate(configs_of(manifest)):
            # The first config must load without being named.
            name = config.name if index else None
            try:
                loaded = load(str(alias), name, streaming=streaming, cache_dir=f"{scratch}/cache")
                if list(loaded) != manifest.configs[config.name]:
                    raise ValueError(f"it has the splits {list(loaded)}")
                for split, dataset in loaded.items():
                    _compare(dataset, folder, config, split)
            except Exception as error:
                if isinstance(error, OSError) and error.errno:
                    raise
                raise CheckError(
                    f"config {config.name} does not load through datasets: {error!r:.500}"
                ) from None


def _compare(dataset: Any, folder: Path, config: Config, split: Split) -> None:
    files = sorted(folder.glob(config.pattern(split)))
    stored = count_rows(folder, config, split)
    declared = dataset.info.splits[split].num_examples
    if stored != declared:
        raise ValueError(f"{split} has {stored} rows in its files, and {declared} on the card")
    if getattr(dataset, "num_shards", len(files)) != len(files):
        raise ValueError(f"{split} comes from {dataset.num_shards} files, not {len(files)}")

    first_rows = next(pq.ParquetFile(files[0]).iter_batches(_COMPARED_ROWS)).to_pylist()
    expected = [config.decode(row) for row in first_rows]
    if json.dumps(list(dataset.take(len(expected)))) != json.dumps(expected):
        raise ValueError(
            f"the first rows of {split} come back changed; is there a float in a tool's schema?"
        )


@contextmanager
def _offline(scratch: Path) -> Iterator[Any]:
    """`load_dataset`, silent and with no network or lasting cache, for the length of the block."""
    import datasets
    from datasets import config
    from datasets.utils import logging

    settings = {
        "HF_HUB_OFFLINE": True,
        "HF_UPDATE_DOWNLOAD_COUNTS": False,
        "HF_DATASETS_CACHE": scratch / "cache",
        # Streaming would import torch, if it is installed, and that takes seconds.
        "TORCH_AVAILABLE": False,
    }
    before = {name: getattr(config, name) for name in settings}
    had_bars = datasets.is_progress_bar_enabled()
    verbosity = logging.get_verbosity()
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
        if had_bars:
            datasets.enable_progress_bars()
