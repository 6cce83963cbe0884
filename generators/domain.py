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

_IMPLIED = ("expense", "costs", "revenue", "spending")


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
        #: The statement's rows whose labels have all its words, or only words of its own.
        self.kin: list[Item] = []
        #: A table without it and its kin is sure not to give it under another label.
        self.is_missable = False

    def stand_among(self, rows: Sequence["Item"], headings: set[str]) -> None:
        """Find its kin among a statement's rows. `headings` are the statement's other words."""
        own = _words(self.label)
        others = [(row, _words(row.label)) for row in rows if row is not self]
        self.kin = [row for row, words in others if own <= words or words <= own]
        self.is_missable = "other" not in own and not own <= headings
        # Analysts ask about "research and development", and leave out "expense".
        short, _, last = self.name.text.rpartition(" ")
        if short == self.label.lower() and last in _IMPLIED and len(own) > 1 and not self.kin:
            self.names.append(Phrase(short, "were" if short.endswith("s") else "was"))


def _words(label: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", label.lower())}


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
    """What a statement or a breakdown can hold."""

    title: str
    unit: str
    range: tuple[float, float]
    total: Item
    sections: list[Section]
    rates: list[Rate]
    net: list[Item] = []
    breakdowns: list[list[str]] = []
    offsets: list[Item] = []
    #: Its figures stand at a date, and so are not added over time.
    balances: bool = False

    def __post_init__(self) -> None:
        rows = [row for section in self.sections for row in section.rows]
        others = [self.total, *self.offsets, *self.net, *(rate.item for rate in self.rates)]
        others += [section.total for section in self.sections if section.total]
        headings = [self.title, *(section.heading for section in self.sections)]
        words = _words(" ".join([*headings, *(item.name.text for item in others)]))
        for row in rows:
            row.stand_among(rows, words)


class Trade(Struct, forbid_unknown_fields=True):
    """The lines of an income statement that are particular to one kind of company."""

    revenues: list[Item]
    expenses: list[Item]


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
    temperatures: list[Temperature]
    rules: list[Rule]
    statements: list[Statement]
    rosters: list[RosterData]
    baskets: list[BasketData]
    #: Only a company has one, and so income and cash-flow statements.
    trade: Trade | None = None


class Common(Struct, forbid_unknown_fields=True):
    """What every domain has: the statements of a report on one site, and logs of records."""

    statements: list[Statement]
    rosters: list[RosterData]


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
def common() -> Common:
    """What `data/common.toml` holds."""
    text = (Path(__file__).parent / "data/common.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), Common, dec_hook=_decode)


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
