"""One config's view of one shard: writing its parquet file, and proving a stored one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from ...source.errors import CheckError
from ...source.trajectory import Trajectory
from .columns import Example, Shared, example_of
from .configs import Config
from .pages import check_no_larger

#: The rows of a row group, which a reader holds at once. Stored releases depend on this number.
GROUP_ROWS = 512

_FEW_VALUES = ["family", "route", "split", "label", "canary", "tools.list.element"]
# In these a value starts as the one before does, and this encoding stores that start once.
_LIKE_STARTS = ["grounding", "prompt.list.element", "prompt.list.element.content"]
_WITH_STATISTICS = ["id", "family", "route"]


@dataclass(frozen=True)
class View:
    """The rows that a config has of one shard."""

    config: Config
    shard: str
    examples: Sequence[Example]

    @property
    def path(self) -> str:
        """Its file's place in a release."""
        return self.config.path(self.shard)

    def write(self) -> bytes:
        """Its parquet file, which has been read back to these rows."""
        groups = list(self._groups())
        content = self._encode(groups)
        self._read_back(content, groups)
        return content

    def check(self, stored: bytes) -> None:
        """Raises CheckError unless a parquet file from anywhere holds exactly these rows."""
        ours = self._encode(self._groups())
        # The bytes differ when another version of pyarrow wrote them.
        if stored != ours:
            self._read_back(stored, self._groups(), like=ours)

    def _groups(self) -> Iterator[pa.Table]:
        columns = self.config.columns.values()
        for start in range(0, len(self.examples), GROUP_ROWS):
            examples = self.examples[start : start + GROUP_ROWS]
            arrays = [column.array(examples) for column in columns]
            yield pa.Table.from_arrays(arrays, schema=self.config.schema)

    def _encode(self, groups: Iterable[pa.Table]) -> bytes:
        sink = pa.BufferOutputStream()
        with pq.ParquetWriter(
            sink,
            self.config.schema,
            compression="zstd",
            compression_level=1,
            use_dictionary=_FEW_VALUES,  # pyright: ignore[reportArgumentType]
            column_encoding=dict.fromkeys(_LIKE_STARTS, "DELTA_BYTE_ARRAY"),
            write_statistics=_WITH_STATISTICS,  # pyright: ignore[reportArgumentType]
            write_page_index=True,
        ) as writer:
            for group in groups:
                writer.write_table(group)
        return sink.getvalue().to_pybytes()

    def _read_back(
        self, content: bytes, groups: Iterable[pa.Table], like: bytes | None = None
    ) -> None:
        """`like` is our own file of these rows, which bounds what a stranger's may unpack to."""
        try:
            file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
            if not file.schema_arrow.equals(self.config.schema):
                raise ValueError(f"its columns are not those of the {self.config.name} config")
            if file.metadata.num_rows != len(self.examples):
                rows = file.metadata.num_rows
                raise ValueError(f"it has {rows} rows, not {len(self.examples)}")
            if like:
                check_no_larger(content, like)
            for index, expected in enumerate(groups):
                found = file.read_row_group(index, use_threads=False)
                if not found.equals(expected):
                    raise CheckError(self._difference(index * GROUP_ROWS, found, expected))
        except (pa.ArrowException, OSError, ValueError) as error:
            raise CheckError(
                f"{self.path}: not a view of trajectories/{self.shard}.jsonl: {error}"
            ) from None

    def _difference(self, start: int, found: pa.Table, expected: pa.Table) -> str:
        for index in range(expected.num_rows):
            for name in expected.column_names:
                if not found[name].slice(index, 1).equals(expected[name].slice(index, 1)):
                    row = f"row {start + index + 1} ({self.examples[start + index].row.id})"
                    return f"{self.path}: {row}: its {name} column differs from its trajectory"
        return f"{self.path}: has rows that its trajectories lack"


def views_of(
    configs: Sequence[Config], shard: str, rows: Sequence[Trajectory], shared: Shared
) -> list[View]:
    """A shard's view in each config that takes any of its rows. An empty file would not load."""
    examples = [example_of(row, shared) for row in rows]
    views: list[View] = []
    for config in configs:
        taken = [example for example in examples if config.has_row(example.row)]
        if taken:
            views.append(View(config, shard, taken))
    return views
