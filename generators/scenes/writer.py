"""Writing a document around a scene's figures: its setting, its narrative and its notes."""

import re
import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from ..chance import between, magnitude, pick, some, two
from ..dates import write_date
from ..domain import choose_domain
from ..family import Need, Setting
from ..names import Names
from ..page import Mention, Page, capital
from ..quantity import Unit, grouped, number, plain, to_figures
from .document import Degrees, Document, Holding, Limit, Notes, Permit

# The fewest and most sentences, by difficulty.
_NARRATIVE = {"easy": (0, 0), "medium": (1, 3), "hard": (4, 11)}
# Notes also appear where no claim needs them, so that their presence is no cue.
_IDLE_NOTE = 0.06
_SLOT = re.compile(r"\{([^{}]*)\}")


@cache
def passages() -> dict[str, list[str]]:
    """The templates of `data/passages.toml`, from which groundings' sentences are written."""
    file = Path(__file__).parents[1] / "data/passages.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


class Writer:
    """Draws a document's domain, names, difficulty and year, and wraps its body in prose."""

    def __init__(self, document: Document, setting: Setting) -> None:
        rng = self.rng = setting.rng
        self.document = document
        self.needs = setting.needs
        self.domain = choose_domain(setting)
        self.names = Names(setting)
        weights = setting.difficulty
        self.difficulty: str = rng.choices(list(weights), list(weights.values()))[0]
        self.year = between(rng, 2004, 2025)
        self.symbol = pick(rng, "$$$$$£€")
        self.page = Page()

        document.org = self.names.one_of(self.domain.organisations)
        document.domain = self.domain.name
        if self.domain.split != "train":
            document.unseen += ("domain",)
        if self.names.unseen:
            document.unseen += ("names",)

    def sentence(self, passage: str, **slots: str) -> str:
        """One of a passage's templates, filled."""
        template = pick(self.rng, passages()[passage])
        return capital(template.format_map(slots))

    def finish(self, heading: str, body: str, sites: list[str] | None = None) -> None:
        """Set the document's grounding and notes. The notes are about `sites`, if any are given."""
        rng = self.rng
        paragraphs = self._paragraphs(sites)
        # Extracted reports often put all prose first, even between a table and its heading.
        layout = rng.random()
        at = len(paragraphs) if layout < 0.4 else between(rng, 0, len(paragraphs))
        before = paragraphs[:at]
        before.insert(0 if layout < 0.7 else at, heading)
        text = self.page.finish("\n\n".join([*before, body, *paragraphs[at:]]))
        self.document.grounding = text.lower() if self.document.lowercase else text

    def _paragraphs(self, sites: list[str] | None) -> list[str]:
        rng = self.rng
        count = between(rng, *_NARRATIVE[self.difficulty])
        narrative = some(rng, self.domain.background, count)
        sentences = [capital(_SLOT.sub(self._fill, sentence)) for sentence in narrative]
        for note in self._notes(sites):
            sentences.insert(between(rng, 0, len(sentences)), note)

        paragraphs: list[str] = []
        while sentences:
            count = between(rng, 1, 3)
            paragraphs.append(" ".join(sentences[:count]))
            del sentences[:count]
        return paragraphs

    def _fill(self, slot: re.Match[str]) -> str:
        """A narrative's slot: {org}, {year-1}, a name such as {place}, {$10-90} or {1.5-4.0}."""
        name = slot[1]
        if name == "org":
            return self.document.org
        if name.startswith("year"):
            return str(self.year + int(name.removeprefix("year") or 0))
        if name.isalpha():
            return self.names[name]
        low, high = name.removeprefix("$").split("-")
        if name.startswith("$"):
            return self.symbol + _round_sum(magnitude(self.rng, float(low), float(high)))
        places = len(high.partition(".")[2])
        units = between(self.rng, round(float(low) * 10**places), round(float(high) * 10**places))
        return grouped(units, places)

    def _wanted(self, need: Need) -> bool:
        return need in self.needs or self.rng.random() < _IDLE_NOTE

    def _notes(self, sites: list[str] | None) -> list[str]:
        """Draw the document's notes, and return their sentences."""
        rng = self.rng
        notes = self.document.notes = Notes()
        written: list[str] = []
        # A scene with sites of its own has no other figure for a second clause to repeat.
        for_aside = Need.ASIDE in self.needs and (sites is not None or rng.random() < 0.3)
        if self._wanted(Need.OWNERS) or for_aside:
            for site in self._sites(sites, 2):
                notes.owners.append(Holding(site, Mention(self.names.owner())))
            written.append(self._holdings("owner", notes.owners))
        if rng.random() < (0.15 if Need.MANAGERS in self.needs else _IDLE_NOTE):
            for site in self._sites(sites, 2):
                notes.managers.append(Holding(site, Mention(self.names["person"])))
            written.append(self._holdings("manager", notes.managers))
        if self._wanted(Need.PERMIT):
            written.append(self._permit(sites))
        if self._wanted(Need.RULE):
            written.append(self._rule())
        if self._wanted(Need.TEMPERATURE):
            written.append(self._temperature())
        return written

    def _sites(self, sites: list[str] | None, count: int) -> list[str]:
        if sites:
            return some(self.rng, sites, count)
        return [self.names.one_of(self.domain.sites) for _ in range(count)]

    def _holdings(self, passage: str, holdings: list[Holding]) -> str:
        sentences = [
            self.sentence(passage, site=holding.site, name=self.page.mark(holding.holder))
            for holding in holdings
        ]
        return " ".join(sentences)

    def _permit(self, sites: list[str] | None) -> str:
        rng = self.rng
        first = date(self.year, 1, 1).toordinal() - between(rng, 0, 900)
        style = between(rng, 0, 2)
        last = first + between(rng, 200, 1500)
        permit = self.document.notes.permit = Permit(
            name=pick(rng, self.domain.permits),
            site=self._sites(sites, 1)[0],
            start=Mention(write_date(first, style), first),
            end=Mention(write_date(last, style), last),
        )
        return self.sentence(
            "permit",
            permit=permit.name,
            site=permit.site,
            start=self.page.mark(permit.start),
            end=self.page.mark(permit.end),
        )

    def _rule(self) -> str:
        rule = pick(self.rng, self.domain.rules)
        unit = Unit(symbol=self.symbol) if rule.unit == "money" else Unit(noun=f" {rule.unit}")
        low, high = rule.range
        size = magnitude(self.rng, max(low, 3), max(high, 4))
        limit = number(to_figures(size, 2), 0)
        cases, outcomes = Mention(rule.cases), Mention(rule.outcomes)
        self.document.notes.limit = Limit(rule, limit, unit, cases=cases, outcomes=outcomes)
        shown = self.page.mark(limit, f"{unit.symbol}{limit.units:,}") + unit.noun
        return self.sentence(
            "rule", cases=self.page.mark(cases), limit=shown, outcomes=self.page.mark(outcomes)
        )

    def _temperature(self) -> str:
        kept = pick(self.rng, self.domain.temperatures)
        celsius = self.rng.random() < 0.6
        low, high = (round(edge if celsius else edge * 1.8 + 32) for edge in kept.range)
        degrees, other = two(self.rng, range(low, max(high, low + 1) + 1))
        reading = number(degrees, 0)
        self.document.notes.temperature = Degrees(kept.subject, reading, celsius, other)
        shown = self.page.mark(reading) + ("°C" if celsius else "°F")
        return self.sentence("temperature", subject=kept.subject, reading=shown)


def _round_sum(amount: float) -> str:
    """A sum of money as narrative has it: "4.2 million", or "38,500"."""
    if amount >= 10**6:
        scale, word = (10**9, "billion") if amount >= 10**9 else (10**6, "million")
        return f"{plain(round(amount * 10 / scale), 1)} {word}"
    return f"{to_figures(amount, 3):,}"
