"""Stored views that another pyarrow wrote, that say something else, or that unpack to too much."""

import json
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tampering import copy_of, edit_manifest, repin
from tooldefer.manifest.verify import verify_release
from tooldefer.source import CheckError

SFT = "data/sft/train-00000.parquet"
TRAJECTORIES = "data/trajectories/train-00000.parquet"


@pytest.fixture
def release(small_release, tmp_path):
    return copy_of(small_release, tmp_path)


def rewrite(release, path, table, **options):
    """Store a table in a view's place, with that file's encodings unless `options` differ."""
    group = pq.read_metadata(release / path).row_group(0)
    chunks = [group.column(index) for index in range(group.num_columns)]

    def using(encoding):
        return [chunk.path_in_schema for chunk in chunks if encoding in chunk.encodings]

    as_before = {
        "use_dictionary": using("RLE_DICTIONARY"),
        "column_encoding": dict.fromkeys(using("DELTA_BYTE_ARRAY"), "DELTA_BYTE_ARRAY"),
    }
    pq.write_table(table, release / path, **as_before | {"compression": "zstd"} | options)
    repin(release, path, (release / path).read_bytes())


def with_column(table, name, column):
    return table.set_column(table.column_names.index(name), table.schema.field(name), column)


@pytest.mark.parametrize("stored", [False, True], ids=["today's", "format 1"])
def test_views_with_other_bytes_and_the_same_rows_pass(small_release, format_1, tmp_path, stored):
    release = copy_of(format_1 / "v1" if stored else small_release, tmp_path)
    for file in release.glob("data/*/*.parquet"):
        path = file.relative_to(release).as_posix()
        options = {"compression": "snappy", "data_page_size": 20_000, "data_page_version": "1.0"}
        rewrite(release, path, pq.read_table(file), **options)
    verify_release(release)


@pytest.mark.parametrize(
    ("config", "column", "old", "new"),
    [
        ("sft", "messages", "You read", "You skim"),
        ("sft", "messages", "Claim: ", "Claim: Not "),
        ("sft", "messages", '"assistant"', '"user"'),
        ("prompt_completion", "prompt", "Grounding:", "Grounding: 1"),
        ("prompt_completion", "completion", "arguments", "parameters"),
        ("tool_calls", "messages", "arguments", "parameters"),
        ("preference", "chosen", "name", "tool"),
        ("preference", "rejected", "name", "tool"),
        ("trajectories", "claim", " ", "  "),
        ("audit", "id", "-", "+"),
    ],
)
def test_a_repinned_view_that_says_something_else_is_caught(release, config, column, old, new):
    path = f"data/{config}/{'audit' if config == 'audit' else 'train'}-00000.parquet"
    table = pq.read_table(release / path)
    values = table[column].to_pylist()
    values[6] = json.loads(json.dumps(values[6]).replace(old, new))
    rewrite(release, path, with_column(table, column, pa.array(values).cast(table[column].type)))
    with pytest.raises(CheckError, match=f"{path}: row 7 .*: its {column} column differs"):
        verify_release(release)


def test_a_view_that_is_short_unreadable_or_unlisted_is_caught(release):
    rewrite(release, SFT, pq.read_table(release / SFT)[1:])
    with pytest.raises(CheckError, match="it has 191 rows, not 192"):
        verify_release(release)
    repin(release, SFT, b"PAR1")
    with pytest.raises(CheckError, match=f"{SFT}: not a view"):
        verify_release(release)
    (release / SFT).unlink()
    edit_manifest(release, lambda manifest: manifest["files"].pop(SFT))
    with pytest.raises(CheckError, match="configs does not describe"):
        verify_release(release)


def repeated(value, rows):
    """One string in every row, in the memory of one."""
    return pa.chunked_array([pa.array([value])] * rows)


def long_lists(table):
    message = {"role": "", "content": ""}
    lists = pa.array([[message] * 20_000], table["messages"].type)
    return with_column(table, "messages", pa.chunked_array([lists] * len(table)))


BOMBS = {
    "a long dictionary string": (TRAJECTORIES, "family", 2_000_000, {}),
    "a long shared start": (TRAJECTORIES, "grounding", 2_000_000, {}),
    "compression": (TRAJECTORIES, "claim", 2_000_000, {}),
    "a dictionary where tooldefer has none": (
        TRAJECTORIES,
        "grounding",
        10_000,
        {"use_dictionary": True, "column_encoding": None},
    ),
    "long lists": (SFT, "messages", 0, {}),
}
PEAK = """
import sys, pathlib, pyarrow
from tooldefer.manifest.verify import verify_release
try:
    verify_release(pathlib.Path(sys.argv[1]))
except Exception as error:
    print(error)
print(pyarrow.default_memory_pool().max_memory())
"""


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_small_file_that_unpacks_to_far_more_than_its_rows_is_refused_undecoded(release, bomb):
    path, column, length, options = BOMBS[bomb]
    table = pq.read_table(release / path)
    if length:
        table = with_column(table, column, repeated("x" * length, len(table)))
    else:
        table = long_lists(table)
    rewrite(release, path, table, dictionary_pagesize_limit=1 << 30, **options)
    assert (release / path).stat().st_size < 200_000

    done = subprocess.run([sys.executable, "-c", PEAK, release], capture_output=True, text=True)
    message, peak = done.stdout.splitlines()
    assert "would unpack to more" in message or "is encoded otherwise" in message
    assert int(peak) < 50_000_000


def test_a_footer_that_understates_a_columns_size_does_not_help(release):
    table = pq.read_table(release / TRAJECTORIES)
    rewrite(release, TRAJECTORIES, with_column(table, "claim", repeated("x" * 50_000, len(table))))
    index = table.column_names.index("claim")

    def stated_size():
        group = pq.read_metadata(release / TRAJECTORIES).row_group(0)
        return group.column(index).total_uncompressed_size

    def in_four_bytes(size):
        groups = [(2 * size >> shift) & 127 for shift in (0, 7, 14, 21)]
        return bytes([*(128 | group for group in groups[:3]), groups[3]])

    content = (release / TRAJECTORIES).read_bytes()
    repin(release, TRAJECTORIES, content.replace(in_four_bytes(stated_size()), in_four_bytes(99)))
    assert stated_size() == 99
    with pytest.raises(CheckError, match="its column claim would unpack to more"):
        verify_release(release)
