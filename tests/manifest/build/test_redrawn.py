"""A rare row that the reader does not confirm gives way to another, but a wrong label fails."""

import pytest
from msgspec.structs import replace
from tampering import reworded
from tooldefer.manifest.build import task
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.manifest.toolsets import LoadedToolset

SIZES = ("--train", 192, "--validation", 0)


def unclear(row):
    return reworded(row, claim=f"{row.claim} Zounds.")


def mislabelled(row):
    return replace(row, label="10"[int(row.label)])


def plant(monkeypatch, change, groundings):
    """Change the first percentage change on each of some groundings."""
    honest = LoadedToolset.make_shard
    planted = {}

    def make_shard(self, plan):
        rows = honest(self, plan)
        for index, row in enumerate(rows if plan.rows > 2 else []):
            is_due = row.group not in planted and len(planted) < groundings
            if row.family == "percent_change" and (is_due or planted.get(row.group) == index):
                planted[row.group] = index
                rows[index] = change(row)
        return rows

    monkeypatch.setattr(LoadedToolset, "make_shard", make_shard)
    monkeypatch.setattr(task, "ROWS_FOR_A_REDRAW", 100)
    return planted


def test_one_unread_row_is_drawn_again_with_its_twin(run, small_release, monkeypatch, tmp_path):
    planted = plant(monkeypatch, unclear, groundings=1)
    assert run("release", *SIZES, "--out", tmp_path / "out").exit_code == 0
    assert run("verify", tmp_path / "out", "--rebuild").exit_code == 0
    manifest = read_manifest(tmp_path / "out")
    assert (len(manifest.redrawn), manifest.splits["train"].confirmed) == (1, 192)
    rows = zip(
        read_split(small_release, "train"), read_split(tmp_path / "out", "train"), strict=True
    )
    [place] = planted.values()
    assert [index for index, (old, new) in enumerate(rows) if old != new] == [place, place + 1]


@pytest.mark.parametrize(("change", "groundings"), [(unclear, 2), (mislabelled, 1)])
def test_more_of_them_or_a_wrong_label_fail(run, monkeypatch, tmp_path, change, groundings):
    plant(monkeypatch, change, groundings)
    result = run("release", *SIZES, "--out", tmp_path / "out")
    assert (result.exit_code, "family percent_change" in result.stderr) == (1, True)
