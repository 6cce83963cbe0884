"""What every scene has besides its figures: an organisation, narrative, and notes that no tool can check."""

import re
import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from msgspec import Struct, field

from ..chance import between, magnitude, pick, some
from ..domain import Domain, Rule, choose_domain
from ..family import Setting
from ..names import Names
from ..page import Mention, Page, capital
from ..quantity import Unit, grouped, number, plain

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_NARRATIVE = {"easy": (0, 0), "medium": (1, 3), "hard": (4, 11)}
# Notes also appear where no claim needs them, so that their presence is no cue.
_IDLE_NOTE = 0.06
_SLOT = re.compile(r"\{([^{}]*)\}")


@cache
def passages() -> dict[str, list[str]]:
    return tomllib.loads(
        (Path(__file__).parents[1] / "data/passages.toml").read_text(encoding="utf-8")
    )


def write_date(day: int, style: int) -> str:
    when = date.fromordinal(day)
    month = MONTHS[when.month - 1]
    return (
        f"{when.day} {month} {when.year}",
        f"{month} {when.day}, {when.year}",
        when.isoformat(),
    )[style]


class Holding(Struct):
    """A site and its owner or manager."""

    site: str
    holder: Mention


class Permit(Struct):
    name: str
    site: str
    start: Mention
    end: Mention


class Limit(Struct):
    rule: Rule
    limit: Mention
    unit: Unit


class Reading(Struct):
    subject: str
    degrees: Mention
    celsius: bool


class Notes(Struct):
    owners: list[Holding] = field(default_factory=list)
    managers: list[Holding] = field(default_factory=list)
    permit: Permit | None = None
    limit: Limit | None = None
    reading: Reading | None = None


class Document:
    """The part of a scene that families of every kind use."""

    grounding: str
    rendering: str
    domain: str
    unseen: tuple[str, ...] = ()
    org: str
    notes: Notes
    #: All in lower case, as text scraped for table corpora is; its claims are too.
    lowercase: bool = False
    #: Row labels such as "Europe", which a question can quote but which make no subject for a sentence.
    bare_labels: frozenset[str] = frozenset()


class Writer:
    """Draws a document's setting, and wraps its body in narrative and notes."""

    def __init__(self, document: Document, setting: Setting) -> None:
        rng = self.rng = setting.rng
        self.document, self.families = document, setting.families
        self.domain: Domain = choose_domain(setting)
        self.names = Names(setting)
        self.difficulty: str = rng.choices(
            list(setting.difficulty), list(setting.difficulty.values())
        )[0]
        self.year = between(rng, 2004, 2025)
        self.symbol = pick(rng, "$$$$$£€")
        self.page = Page()
        document.org = self.names.one_of(self.domain.organisations)
        document.domain = self.domain.name
        document.unseen = ("domain",) * (self.domain.split != "train") + (
            "names",
        ) * self.names.unseen

    def sentence(self, passage: str, **slots: str) -> str:
        return capital(pick(self.rng, passages()[passage]).format_map(slots))

    def finish(self, heading: str, body: str, sites: list[str] | None = None) -> None:
        rng, document = self.rng, self.document
        narrative = some(rng, self.domain.background, between(rng, *_NARRATIVE[self.difficulty]))
        sentences = [capital(_SLOT.sub(self._fill, sentence)) for sentence in narrative]
        for note in self._notes(sites):
            sentences.insert(between(rng, 0, len(sentences)), note)
        paragraphs: list[str] = []
        while sentences:
            count = between(rng, 1, 3)
            paragraphs.append(" ".join(sentences[:count]))
            del sentences[:count]
        # Extracted reports often put all the prose first, even between a table and the line that introduces it.
        layout = rng.random()
        at = len(paragraphs) if layout < 0.4 else between(rng, 0, len(paragraphs))
        before = [heading, *paragraphs[:at]] if layout < 0.7 else [*paragraphs[:at], heading]
        text = self.page.finish("\n\n".join([*before, body, *paragraphs[at:]]))
        document.grounding = text.lower() if document.lowercase else text

    def _fill(self, slot: re.Match[str]) -> str:
        name = slot[1]
        if name == "org":
            return self.document.org
        if name.startswith("year"):
            return str(self.year + int(name[4:] or 0))
        if name.isalpha():
            return self.names[name]
        low, high = name.removeprefix("$").split("-")
        if name[0] == "$":
            return self.symbol + _round_sum(magnitude(self.rng, float(low), float(high)))
        places = len(high.partition(".")[2])
        return grouped(
            between(self.rng, round(float(low) * 10**places), round(float(high) * 10**places)),
            places,
        )

    def _wanted(self, family: str) -> bool:
        return family in self.families or self.rng.random() < _IDLE_NOTE

    def _notes(self, sites: list[str] | None) -> list[str]:
        rng, domain, page = self.rng, self.domain, self.page
        notes = self.document.notes = Notes()
        written: list[str] = []
        tail = "partial_claim" in self.families and (sites is not None or rng.random() < 0.3)
        if self._wanted("ownership") or tail:
            notes.owners = [
                Holding(site, Mention(self.names.owner())) for site in self._sites(sites, 2)
            ]
            written.append(self._holdings("owner", notes.owners))
        if rng.random() < (0.15 if "entity_field" in self.families else _IDLE_NOTE):
            notes.managers = [
                Holding(site, Mention(self.names["person"])) for site in self._sites(sites, 2)
            ]
            written.append(self._holdings("manager", notes.managers))
        if self._wanted("temporal_status"):
            first, style = (
                date(self.year, 1, 1).toordinal() - between(rng, 0, 900),
                between(rng, 0, 2),
            )
            start, end = (
                Mention(write_date(day, style), day)
                for day in (first, first + between(rng, 200, 1500))
            )
            permit = notes.permit = Permit(
                pick(rng, domain.permits), self._sites(sites, 1)[0], start, end
            )
            span = {"start": page.mark(start), "end": page.mark(end)}
            written.append(self.sentence("permit", permit=permit.name, site=permit.site, **span))
        if self._wanted("policy_membership"):
            rule = pick(rng, domain.rules)
            unit = Unit(symbol=self.symbol) if rule.unit == "money" else Unit(noun=f" {rule.unit}")
            limit = number(
                int(float(f"{magnitude(rng, max(rule.range[0], 3), max(rule.range[1], 4)):.2g}")), 0
            )
            notes.limit = Limit(rule, limit, unit)
            shown = page.mark(limit, f"{unit.symbol}{limit.units:,}") + unit.noun
            written.append(
                self.sentence("rule", cases=rule.cases, limit=shown, outcomes=rule.outcomes)
            )
        if self._wanted("affine_conversion"):
            kept, celsius = pick(rng, domain.temperatures), rng.random() < 0.6
            degrees = rng.uniform(*kept.range)
            reading = number(round(degrees if celsius else degrees * 1.8 + 32), 0)
            notes.reading = Reading(kept.subject, reading, celsius)
            shown = page.mark(reading) + ("°C" if celsius else "°F")
            written.append(self.sentence("temperature", subject=kept.subject, reading=shown))
        return written

    def _sites(self, sites: list[str] | None, count: int) -> list[str]:
        return (
            some(self.rng, sites, count)
            if sites
            else [self.names.one_of(self.domain.sites) for _ in range(count)]
        )

    def _holdings(self, passage: str, holdings: list[Holding]) -> str:
        return " ".join(
            [self.sentence(passage, site=h.site, name=self.page.mark(h.holder)) for h in holdings]
        )


def _round_sum(amount: float) -> str:
    if amount >= 10**6:
        scale, word = (10**9, "billion") if amount >= 10**9 else (10**6, "million")
        return f"{plain(round(amount * 10 / scale), 1)} {word}"
    return f"{int(float(f'{amount:.3g}')):,}"
