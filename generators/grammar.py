"""Small matters of English that depend on both a wording and what fills it."""

import re
from collections.abc import Mapping
from functools import cache
from random import Random

from .chance import pick
from .page import quote, unmark

#: The slots that hold the names of items.
_NAMES = ("item", "items", "terse", "part", "whole", "first", "second")
# "The" or a possessive before a slot stands in for the slot's own first word, if that is such.
_DETERMINED_SLOT = re.compile(r"(?:\{orgs\}|\b[Tt]he) \{(\w+)\}")
_DETERMINERS = ("the ", "a ", "an ", "all ")

# For a rise and for a fall, by the size of the percentage.
_SLIGHT = ("rose", "grew", "increased"), ("dipped", "eased", "slipped", "fell")
_PLAIN = (
    ("rose", "grew", "climbed"),
    ("fell", "dropped", "declined", "shrank", "slid", "contracted"),
)
_STEEP = (
    ("jumped", "surged", "soared", "climbed"),
    ("plunged", "plummeted", "tumbled", "slumped", "sank", "dropped", "shrank"),
)
_SLIGHT_BELOW = 5
_STEEP_FROM = 25


def verbs_for(rng: Random, percent: float | None) -> dict[str, str]:
    """The slots {rose} and {fell}, as strong as suits a change of so many percent."""
    rises, falls = _PLAIN
    if percent is not None and percent < _SLIGHT_BELOW:
        rises, falls = _SLIGHT
    elif percent is not None and percent >= _STEEP_FROM:
        rises, falls = _STEEP
    return {"rose": pick(rng, rises), "fell": pick(rng, falls)}


def possessive(org: str) -> str:
    """The slot {orgs}, as in "Harker Ltd's" or "Vogel Stores'"."""
    return quote(org) + ("'" if org.endswith("s") else "'s")


def fits(template: str, slots: Mapping[str, str]) -> bool:
    """Whether a wording takes these slots without "Acme's the rent" or "the total of total pay"."""
    for slot in _determined_slots(template):
        text, _ = unmark(slots.get(slot, ""))
        if text.lower().startswith(_DETERMINERS):
            return False
    if "for {when}" in template and slots["when"].startswith("for "):
        return False
    return "total" not in template.lower() or not is_said("total", slots)


@cache
def _determined_slots(template: str) -> list[str]:
    return _DETERMINED_SLOT.findall(template)


def is_said(word: str, slots: Mapping[str, str]) -> bool:
    """Whether the name of an item in these slots has the word, or its singular."""
    singular = word.strip().lower().removesuffix("s")
    return bool(singular) and any(singular in slots.get(name, "").lower() for name in _NAMES)
