"""How claims read, and that the row checks catch a wrong second part, denial, rate or forecast."""

import copy
import re
from collections import Counter
from functools import cache

import pytest
from generated import generate, sample
from tooldefer.generators.plan import Mix
from tooldefer.source.trajectory import row_id
from tooldefer.validators.rows import check_row
from tooldefer.validators.v1 import V1

WEIGHTS = {"percent_change": 30, "ratio_percent": 8, "other_relation": 12, "partial_claim": 12}
NEWER = ("change_to_level", "change_and_cause", "amount_and_share", "annual_growth", "forecast")
NEWER += ("denied_change", "denied_share")


@cache
def on_changes():
    return generate(3000, seed=4, mix=Mix(WEIGHTS | {"missing_evidence": 12}))


def of_relation(relation):
    rows = [copy.deepcopy(row) for row in on_changes() if row.origin.relation == relation]
    assert len(rows) >= 5
    return rows


def span(row, argument):
    return next(found for found in row.evidence if found.argument == argument)


def reworded(row, pattern, words):
    """The row with a match replaced and its evidence moved along; None if nothing matches."""
    match = re.search(pattern, row.claim)
    if not match:
        return None
    row.claim = row.claim[: match.start()] + words + row.claim[match.end() :]
    for found in row.evidence:
        if found.field == "claim" and found.start >= match.end():
            found.start += len(words) - len(match[0])
            found.end += len(words) - len(match[0])
    row.id = row_id(row.group, row.claim)
    return row


@pytest.mark.parametrize("relation", NEWER)
def test_a_row_is_confirmed_and_fails_with_the_other_label(relation):
    for row in of_relation(relation):
        assert check_row(row, V1, new=True) is None
        row.label = str(1 - int(row.label))
        assert "recomputing" in check_row(row, V1, new=True)


@pytest.mark.parametrize(
    ("relation", "pattern", "words"),
    [
        ("denied_change", r"(?<=did )not ", ""),
        ("denied_change", r"(?<=did )not ", "not never "),
        ("annual_growth", r"compound ", ""),
        ("forecast", r"will ", "did "),
        ("change_and_cause", r"(?<=to )an increase|(?<=by )a rise|(?<=of )an increase", "a fall"),
        ("change_and_cause", r"mainly|primarily|largely|mostly", "partly"),
        ("change_to_level", r"(?<=%) to(?= [$€£0-9])", " from"),
    ],
)
def test_a_claim_that_says_something_else_fails(relation, pattern, words):
    rows = [row for row in of_relation(relation) if reworded(row, pattern, words)]
    assert rows
    assert all(check_row(row, V1, new=True) for row in rows)


@pytest.mark.parametrize(
    ("relation", "argument", "other"),
    [
        ("change_to_level", "actual", "old"),
        ("amount_and_share", "actual", "whole"),
        ("change_and_cause", "cause_old", "old"),
    ],
)
def test_a_second_part_that_cites_another_figure_fails(relation, argument, other):
    for row in of_relation(relation):
        cited, wrong = span(row, argument), span(row, other)
        cited.start, cited.end = wrong.start, wrong.end
        for row.label in "01":
            assert check_row(row, V1, new=True)


def test_no_second_part_is_about_an_owner():
    claims = [row.claim for row in sample() if row.family == "partial_claim"]
    assert claims and not any(re.search(r"\bown(?:s|ed|er)\b|belongs", claim) for claim in claims)


def test_calls_have_many_words_for_a_fall_each_as_strong_as_the_fall():
    sizes = Counter()
    verbs = "decreased|declined|fell|dropped|shrank|slid|contracted|dipped|eased|slipped|plunged"
    verbs += "|plummeted|tumbled|slumped|sank"
    for row in on_changes():
        verb = re.search(rf"\b({verbs})\b", row.claim)
        if verb and row.family == "percent_change":
            claimed = float(row.call.arguments["claimed"])
            assert claimed < 0
            assert claimed <= -25 or verb[0] not in ("plunged", "plummeted"), row.claim
            assert claimed > -5 or verb[0] not in ("dipped", "eased"), row.claim
            sizes[verb[0]] += 1
    assert len(sizes) >= 12


def test_no_claim_stutters():
    stutter = re.compile(
        r"(?i)\b(the|for|at|in|of|total) \1\b|(?<!what)'s (?:the|an?|all) |\btotal of total\b"
        r"|\b([A-Z]{3})\b in \2\b"
    )
    assert [row.claim for row in sample() if stutter.search(row.claim)] == []
