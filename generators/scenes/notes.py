"""Notes that no tool can check: who owns or runs a site or a supplier, permits, rules and so on."""

from datetime import date

from ..chance import between, magnitude, pick, some, two
from ..dates import write_date
from ..domain import Rule
from ..family import Need
from ..page import Mention
from ..quantity import Unit, number, to_figures
from .document import Degrees, Holding, Limit, Permit
from .writer import Writer

_SUPPLIER_PERMITS = ("framework agreement", "vendor approval", "credit insurance policy")
_CONTROLS = (
    ("needs a second signature", "need a second signature"),
    ("requires a director's approval", "require a director's approval"),
    ("must be reviewed by internal audit", "must be reviewed by internal audit"),
)


def write_site_notes(writer: Writer, site: str) -> list[str]:
    """Draw the notes of a report on one site, and return them as headed paragraphs."""
    notes = _Notes(writer, unasked=0.25)
    sentences: list[str] = []
    if notes.wants(Need.OWNERS) or notes.wants(Need.MANAGERS):
        neighbour = writer.site()
        sentences.append(writer.sentence("neighbour", site=site, other=neighbour))
        sentences += notes.holders([site, neighbour])
    if notes.wants(Need.PERMIT):
        sentences.append(notes.permit(pick(writer.rng, writer.domain.permits), site))
    if notes.wants(Need.RULE):
        sentences.append(notes.rule(pick(writer.rng, writer.domain.rules)))
    if notes.wants(Need.TEMPERATURE):
        sentences.append(notes.temperature())
    return [writer.sentence("notes_heading"), *writer.paragraphs(sentences)] if sentences else []


def write_supplier_notes(
    writer: Writer, suppliers: list[str], nouns: tuple[str, str], size: float
) -> list[str]:
    """Draw the notes of a basket, whose entries are `nouns` of about this size, as paragraphs."""
    rng = writer.rng
    notes = _Notes(writer, unasked=0.05)
    sentences: list[str] = []
    if notes.wants(Need.OWNERS):
        sentences += notes.holders(some(rng, suppliers, 2))
    if notes.wants(Need.PERMIT):
        sentences.append(notes.permit(pick(rng, _SUPPLIER_PERMITS), pick(rng, suppliers)))
    if notes.wants(Need.RULE):
        noun, plural = nouns
        outcome, outcomes = pick(rng, _CONTROLS)
        case = f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
        rule = Rule(plural, case, outcome, outcomes, unit="money", range=(size, 3 * size))
        sentences.append(notes.rule(rule))
    return writer.paragraphs(sentences)


class _Notes:
    """Each method draws a note into the document, and returns what says it."""

    def __init__(self, writer: Writer, unasked: float) -> None:
        self.writer = writer
        self.rng = writer.rng
        self.notes = writer.document.notes
        self.mark = writer.page.mark
        #: Notes also appear where no claim needs them, so that their presence is no cue.
        self.unasked = unasked

    def wants(self, need: Need) -> bool:
        return need in self.writer.needs or self.rng.random() < self.unasked

    def holders(self, sites: list[str]) -> list[str]:
        names, notes = self.writer.names, self.notes
        notes.owners = [Holding(site, Mention(names.owner())) for site in sites]
        if self.wants(Need.MANAGERS):
            notes.managers = [Holding(site, Mention(names["person"])) for site in sites]
        return [
            self.writer.sentence(passage, site=holding.site, name=self.mark(holding.holder))
            for passage, holdings in (("owner", notes.owners), ("manager", notes.managers))
            for holding in holdings
        ]

    def permit(self, name: str, site: str) -> str:
        rng = self.rng
        first = date(self.writer.year, 1, 1).toordinal() - between(rng, 0, 900)
        last = first + between(rng, 200, 1500)
        style = between(rng, 0, 2)
        start, end = (Mention(write_date(day, style), day) for day in (first, last))
        self.notes.permit = Permit(name=name, site=site, start=start, end=end)
        return self.writer.sentence(
            "permit", permit=name, site=site, start=self.mark(start), end=self.mark(end)
        )

    def rule(self, rule: Rule) -> str:
        is_money = rule.unit == "money"
        unit = Unit(symbol=self.writer.symbol) if is_money else Unit(noun=f" {rule.unit}")
        low, high = rule.range
        limit = number(to_figures(magnitude(self.rng, max(low, 3), max(high, 4)), 2), 0)
        cases, outcomes = Mention(rule.cases), Mention(rule.outcomes)
        self.notes.limit = Limit(rule, limit, unit, cases=cases, outcomes=outcomes)
        shown = self.mark(limit, f"{unit.symbol}{limit.units:,}") + unit.noun
        return self.writer.sentence(
            "rule", cases=self.mark(cases), limit=shown, outcomes=self.mark(outcomes)
        )

    def temperature(self) -> str:
        kept = pick(self.rng, self.writer.domain.temperatures)
        celsius = self.rng.random() < 0.6
        low, high = (round(edge if celsius else edge * 1.8 + 32) for edge in kept.range)
        degrees, other = two(self.rng, range(low, max(high, low + 1) + 1))
        reading = number(degrees, 0)
        self.notes.temperature = Degrees(kept.subject, reading, celsius, other)
        shown = self.mark(reading) + ("°C" if celsius else "°F")
        return self.writer.sentence("temperature", subject=kept.subject, reading=shown)
