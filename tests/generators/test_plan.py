"""Uneven weights can be planned at any size, and the balance check agrees with the planner."""

from collections import Counter
from functools import cache
from random import Random

import pytest
from tooldefer.generators.pairing import twins_of
from tooldefer.generators.plan import Mix, plan_split
from tooldefer.manifest.planning.rows import only_families
from tooldefer.manifest.recipe import default_recipe, packaged_recipe, read_recipe
from tooldefer.manifest.toolsets import load_toolset
from tooldefer.validators.sets.balance import Counts, find_uneven_families

RECIPES = {
    "default": default_recipe(),
    "extended": default_recipe("extended"),
    "selector": read_recipe(packaged_recipe("v1").with_name("selector.toml")),
}
CURRENCY = ("largest", "smallest", "total", "basis_present", "basis_absent")


@cache
def catalog_of(toolset):
    return load_toolset(toolset).catalog()


def planned(recipe, rows, held=None):
    held = {(name, "0"): count for name, count in (held or {}).items()}
    mix = Mix(recipe.weights.families)
    plans = plan_split(catalog_of(recipe.toolset), "train", rows, 1, mix, 4096, held=held)
    return [pair for plan in plans for pair in plan.pairs]


def rows_of(pairs):
    rows = Counter()
    for tool, reason, count in pairs:
        rows.update({tool: count, reason: count})
    return rows


def faults(recipe, pairs, held):
    catalog = catalog_of(recipe.toolset)
    routes = {family.name: family.route for family in catalog.families}

    def counts(rows):
        return Counts({(routes[name], name, "0"): count for name, count in rows.items()})

    found = find_uneven_families(
        "train",
        counts(rows_of(pairs) + Counter(held)),
        counts(held),
        recipe.weights.families,
        routes,
        added_twins={(tool, reason) for tool, reason, _ in pairs},
        known_twins={(name, twin) for name in routes for twin in twins_of(catalog, name)},
    )
    return list(found)


@pytest.mark.parametrize("name", RECIPES)
def test_a_packaged_recipe_has_sixteen_rows_of_every_family_and_few_on_currencies(name):
    recipe = RECIPES[name]
    rows = rows_of(planned(recipe, recipe.train))
    assert min(rows[family.name] for family in catalog_of(recipe.toolset).families) >= 16
    assert rows.most_common(1)[0][0] in ("percent_change", "other_relation", "absolute_difference")
    assert 2 * sum(rows[family] for family in CURRENCY) < 0.12 * recipe.train


@pytest.mark.parametrize("name", RECIPES)
def test_every_small_size_can_be_planned_and_passes_the_balance_check(name):
    for size in range(2, 100, 2):
        pairs = planned(RECIPES[name], size)
        assert rows_of(pairs).total() == size
        assert faults(RECIPES[name], pairs, {}) == []


@pytest.mark.parametrize("name", RECIPES)
def test_an_overlay_of_any_size_can_be_planned_on_any_parent(name):
    recipe, rng = RECIPES[name], Random(1)
    catalog = catalog_of(recipe.toolset)
    for size in (2, 2, 4, 6, 8, 8, 24, 100, 1000, 100_000):
        held = {family.name: rng.randrange(2 * size) for family in catalog.families}
        pairs = planned(recipe, size, held)
        assert rows_of(pairs).total() == size
        assert all(reason in twins_of(catalog, tool) for tool, reason, _ in pairs)
        assert faults(recipe, pairs, held) == []


def test_a_reason_that_is_passed_over_although_it_has_a_twin_fails_the_check():
    found = faults(RECIPES["default"], [("percent_change", "undefined_result", 1)], {})
    assert "undefined_result has 1 rows and absolute_difference has 0" in found[0]


def test_families_that_are_chosen_together_can_be_planned_whatever_their_weights():
    chosen = ["percent_change", "total", "average", "converted_difference"]
    recipe = only_families(RECIPES["default"], catalog_of("v1"), chosen)
    assert rows_of(planned(recipe, 400)) == dict.fromkeys(chosen, 100)


@pytest.mark.parametrize("rows", [2, 8])
def test_a_few_rows_can_be_added_to_a_stored_release(run, format_1, tmp_path, rows):
    made = run("release", "--parent", format_1 / "tables", "--train", rows, "--out", tmp_path / "o")
    assert made.exit_code == 0, made.output
    assert run("verify", tmp_path / "o").exit_code == 0
