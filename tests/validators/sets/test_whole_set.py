from random import Random

import pytest
from msgspec.structs import replace
from tampering import reworded
from tooldefer.manifest.stored import read_split
from tooldefer.validators.sets.balance import Counts, find_uneven_counts, find_uneven_families
from tooldefer.validators.sets.shortcuts import GATES, gate_texts, score_gate
from tooldefer.validators.v1 import V1

ROUTE_GATE, LABEL_GATE = GATES[:2]
ROUTES = {"a": "tool", "b": "tool", "r": "defer"}


def counts(**families):
    return Counts(
        {
            (ROUTES[name], name, label): n
            for name, pair in families.items()
            for label, n in zip("10", pair, strict=True)
        }
    )


def test_uneven_routes_and_labels_are_found():
    assert not list(find_uneven_counts("train", counts(a=(3, 2), r=(0, 5)), ["r"]))
    assert "5 tool rows and 4 defer rows" in next(
        find_uneven_counts("train", counts(a=(3, 2), r=(2, 2)), [])
    )
    assert "family a has 3 supported" in next(
        find_uneven_counts("train", counts(a=(3, 1), r=(2, 2)), [])
    )
    assert "family r has 2 supported" in next(
        find_uneven_counts("train", counts(a=(2, 2), r=(2, 2)), ["r"])
    )


@pytest.mark.parametrize(
    ("rows", "kept", "weights", "even"),
    [
        ({"a": (3, 2), "b": (2, 2)}, {}, {}, True),
        ({"a": (3, 3), "b": (2, 2)}, {}, {}, False),
        ({"a": (1, 1)}, {}, {}, False),
        ({"a": (3, 3), "b": (1, 1)}, {}, {"a": 3}, True),
        ({"a": (1, 0), "b": (1, 1)}, {}, {"a": 0}, False),
        ({"a": (9, 9), "b": (2, 2)}, {"a": (9, 9)}, {}, True),
        ({"a": (9, 9), "b": (2, 2)}, {"a": (9, 8)}, {}, False),
    ],
)
def test_families_must_follow_their_weights(rows, kept, weights, even):
    assert (
        not list(find_uneven_families("train", counts(**rows), counts(**kept), weights, ROUTES))
    ) == even


@pytest.fixture(scope="module")
def rows(small_release):
    return [row for split in ("train", "validation") for row in read_split(small_release, split)]


def score(gate, *shards):
    return score_gate(gate, [gate_texts(shard, V1)[gate.name] for shard in shards])


def test_a_gates_figure_does_not_depend_on_how_groups_are_sharded(rows):
    shards = [
        [row for row in rows if row.group[0] in digits] for digits in ("01234", "56789abcdef", "")
    ]
    for gate in GATES:
        assert score(gate, *shards) == score(gate, rows)


def test_a_grounding_that_gives_away_the_route_fails_the_gate(rows):
    told = [
        reworded(
            row,
            f"{row.grounding}\nDraft {at}: unaudited, subject to revision."
            if row.route == "tool"
            else f"{row.grounding} {at}",
        )
        for at, row in enumerate(rows)
    ]
    honest, planted = score(ROUTE_GATE, rows), score(ROUTE_GATE, told)
    assert honest.accuracy == 0.5
    assert planted.accuracy > planted.bound


def claims(row, count, seed, wording):
    rng = Random(seed)
    labels = [str(at % 2) for at in range(count)]
    made = (
        reworded(row, f"grounding {seed} {at // 4}", wording(rng, label))
        for at, label in enumerate(labels)
    )
    return [
        replace(one, label=label, route="tool") for one, label in zip(made, labels, strict=True)
    ]


@pytest.mark.parametrize(
    "wording",
    [
        lambda rng, label: f"Sales rose by {rng.uniform(10, 99):.{1 if label == '1' else 2}f}%.",
        lambda rng, label: (
            f"Sales were {rng.randrange(100, 999) * 10 + (label == '1') * rng.randrange(10)}."
        ),
        lambda rng, label: (
            "Sales rose by about 5%."
            if label == "0" and rng.random() < 0.4
            else "Sales rose by 5%."
        ),
    ],
    ids=["more decimals", "round numbers", "a hedge now and then"],
)
def test_a_claim_that_gives_away_its_label_fails_the_gate(rows, wording):
    _, accuracy, bound = score(LABEL_GATE, claims(rows[0], 900, 0, wording))
    assert accuracy > bound


@pytest.mark.parametrize("size", [2, 8, 24, 60, 144])
def test_honest_small_sets_pass(rows, size):
    texts = [row.claim for row in rows]
    for seed in range(40):
        _, accuracy, bound = score(
            LABEL_GATE, claims(rows[0], size, seed, lambda rng, _: rng.choice(texts))
        )
        assert accuracy <= bound
