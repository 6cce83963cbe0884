import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from tooldefer.generators.catalog import gather_families
from tooldefer.generators.family import Catalog, ClaimKind, Draft, Draw, Need, SceneKind
from tooldefer.generators.pairing import shared_topics

ROOT = Path(__file__).parents[2]
ROUTES = {"sum": "tool", "average": "defer"}


def kind(family, claim="", needs=()):
    return ClaimKind(family, int, lambda topic, draw: Draft(claim, []), needs)


def shares(family):
    draw = Draw(Random(0), "train", True)
    claims = Counter(family.claims[int](0, draw).claim for _ in range(2000))
    return {claim: count / 2000 for claim, count in claims.items()}


def test_kinds_that_share_a_topic_are_drawn_equally_often():
    [family] = gather_families(ROUTES, [kind("sum", "a"), kind("sum", "b")])
    assert shares(family) == pytest.approx({"a": 0.5, "b": 0.5}, abs=0.04)


def test_a_base_keeps_half_of_the_rows_and_its_needs():
    base = Catalog(gather_families(ROUTES, [kind("sum", "old", [Need.LOSS])]), ())
    added = [kind("sum", "a", [Need.PERIODS]), kind("sum", "b")]
    [family] = gather_families(ROUTES, added, base)
    assert shares(family) == pytest.approx({"old": 0.5, "a": 0.25, "b": 0.25}, abs=0.04)
    assert family.needs == {Need.LOSS, Need.PERIODS}


def test_a_misspelled_family_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match="avg; there are: sum, average"):
        gather_families(ROUTES, [kind("avg")])


def test_a_family_is_kept_off_a_scene_that_lacks_what_it_needs():
    tool, reason = gather_families(ROUTES, [kind("sum"), kind("average", needs=[Need.PERIODS])])
    whole = SceneKind("whole", print, {int: 1})
    narrow = SceneKind("narrow", print, {int: 1}, lacks=frozenset([Need.PERIODS]))
    assert shared_topics(tool, reason, whole) == [int]
    assert shared_topics(tool, reason, narrow) == []


def test_the_manuals_claim_family_gives_proven_rows_from_its_two_files(tmp_path):
    for layer in ("source", "prompt", "generators", "validators", "manifest"):
        shutil.copytree(ROOT / layer, tmp_path / "tooldefer" / layer)
    page = (ROOT / "docs/generators.md").read_text("utf-8")
    for path, text in re.findall(r"`(generators/\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / "tooldefer" / path).write_text(text, "utf-8")
    program = """
from tooldefer.generators.plan import Mix, plan_split
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.validators.rows import check_row

toolset = load_toolset()
weights = {family.name: 0 for family in toolset.catalog().families}
weights |= {"percent_change": 1, "other_relation": 1}
[plan] = plan_split(toolset.catalog(), "train", 400, 1, Mix(weights), 4096)
for row in toolset.make_shard(plan):
    if row.origin.wording.startswith("multiple."):
        print(row.label, check_row(row, toolset.contract))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert set(done.stdout.splitlines()) == {"0 None", "1 None"}, done.stderr
