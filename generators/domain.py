"""Domains: what documents are about. Each is a file in `data/domains/`, checked when loaded."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..source.errors import InputError
from ..source.trajectory import Split
from .family import Setting
from .splits import draws_unseen


class Phrase(Struct, frozen=True, gc=False):
    """A noun phrase, and the form of "to be" that agrees with it."""

    text: str
    was: str = "was"


def phrase(spelled: str) -> Phrase:
    """A phrase as a domain's file spells it, where " (pl)" marks a plural."""
    text = spelled.removesuffix(" (pl)")
    return Phrase(text, "was" if text == spelled else "were")


class Item:
    """A row's label and what a sentence calls it, written "Label | phrase"."""

    def __init__(self, spelled: str) -> None:
        self.label, name = (part.strip() for part in spelled.split("|"))
        self.name = phrase(name)
        #: What claims call it. A phrase that is listed twice is twice as likely.
        self.names = [self.name] * 2
        #: No other row's label has its words, or only words of its own.
        self.is_distinct = False

    def stand_among(self, items: Sequence["Item"]) -> None:
        """Let questions quote the label alone, as analysts do, where it can only mean this row."""
        own = _words(self.label)
        others = [_words(other.label) for other in items if other is not self]
        self.is_distinct = not any(own <= words or words <= own for words in others)
        opening = self.name.text[: len(self.label)]
        is_shorter = self.name.text.lower().startswith(self.label.lower() + " ")
        if self.is_distinct and is_shorter and len(own) > 1 and "total" not in own:
            self.names.append(Phrase(opening, "were" if opening.endswith("s") else "was"))


def _words(label: str) -> set[str]:
    return set(re.findall(r"\w+", label.lower()))


class Section(Struct, forbid_unknown_fields=True):
    """Rows of a statement that stand under one heading."""

    rows: list[Item]
    heading: str = ""
    total: Item | None = None
    #: Its figures can be negative, as deferred tax can.
    signed: bool = False


class Rate(Struct, forbid_unknown_fields=True):
    """A row of percentages, and the range of their values."""

    item: Item
    range: tuple[float, float]


class Statement(Struct, forbid_unknown_fields=True):
    """What a statement or a breakdown can hold. `absent` names items that it never does."""

    title: str
    unit: str
    range: tuple[float, float]
    total: Item
    sections: list[Section]
    absent: list[str]
    rates: list[Rate]
    net: list[Item] = []
    breakdowns: list[list[str]] = []
    offsets: list[Item] = []
    #: Its figures stand at a date, and so are not added over time.
    balances: bool = False

    def __post_init__(self) -> None:
        items = [
            item for section in self.sections for item in (*section.rows, section.total) if item
        ]
        items += [self.total, *self.offsets, *self.net, *(rate.item for rate in self.rates)]
        for item in items:
            item.stand_among(items)


class Category(Struct, forbid_unknown_fields=True):
    """A roster's column of values to filter by. `phrase` says that a row has {value}."""

    header: str
    values: list[str]
    phrase: str


class Measure(Struct, forbid_unknown_fields=True):
    """A roster's column of numbers, with the verb and unit that claims use for it."""

    header: str
    unit: str
    verb: str
    range: tuple[float, float]
    places: int = 0


class RosterData(Struct, forbid_unknown_fields=True):
    """What a roster can hold. `noun` is spelled "singular | plural"."""

    title: str
    noun: str
    header: str
    names: list[str]
    categories: list[Category]
    measures: list[Measure]


class BasketData(Struct, forbid_unknown_fields=True):
    """What a basket can hold. `item` is what a sentence calls the entry {name}."""

    title: str
    noun: str
    header: str
    names: list[str]
    item: str
    batches: list[str]
    range: tuple[float, float]


class Temperature(Struct, forbid_unknown_fields=True):
    """Something that is kept at a temperature, with its range in Celsius."""

    subject: str
    range: tuple[float, float]


class Rule(Struct, forbid_unknown_fields=True):
    """A rule for cases above a limit, in the singular and the plural."""

    cases: str
    case: str
    outcome: str
    outcomes: str
    unit: str
    range: tuple[float, float]


class Domain(Struct, forbid_unknown_fields=True):
    """One kind of organisation, with all that its documents can hold."""

    name: str
    #: The one split that may use it, where that is not train.
    split: Split
    organisations: list[str]
    sites: list[str]
    permits: list[str]
    background: list[str]
    temperatures: list[Temperature]
    rules: list[Rule]
    statements: list[Statement]
    rosters: list[RosterData]
    baskets: list[BasketData]


def _decode(kind: type, value: Any) -> Any:
    return kind(value)


@cache
def domains() -> tuple[Domain, ...]:
    """Every domain, in the order of their names."""
    loaded: list[Domain] = []
    for file in sorted((Path(__file__).parent / "data/domains").glob("*.toml")):
        table = {"name": file.stem} | tomllib.loads(file.read_text(encoding="utf-8"))
        try:
            loaded.append(msgspec.convert(table, Domain, dec_hook=_decode))
        except msgspec.ValidationError as error:
            raise ValueError(f"{file.name}: {error}") from None
    return tuple(loaded)


@cache
def _pool(owner: Split, weights: tuple[tuple[str, float], ...]) -> tuple[list[Domain], list[float]]:
    weight = dict(weights)
    pool = [domain for domain in domains() if domain.split == owner and weight.get(domain.name, 1)]
    return pool, list(accumulate(weight.get(domain.name, 1) for domain in pool))


def choose_domain(setting: Setting) -> Domain:
    """One of train's domains by the recipe's weights or, now and then, the split's own."""
    owners: list[Split] = ["train"]
    if draws_unseen(setting.rng, setting.split):
        owners.insert(0, setting.split)
    for owner in owners:
        pool, weights = _pool(owner, tuple(setting.domains.items()))
        if pool:
            return setting.rng.choices(pool, cum_weights=weights)[0]
    raise InputError("the domain weights leave no domain that the train split may use")
