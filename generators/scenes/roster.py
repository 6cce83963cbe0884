"""A roster: one row an entity, with categories to filter by and measures to add up."""

import json
from datetime import date
from random import Random

from msgspec import Struct

from ...source.trajectory import Evidence
from ..chance import between, pick, some, two
from ..dates import write_date
from ..domain import Category, Measure, RosterData, common
from ..family import Need, Setting, Unfit
from ..page import Mention, each_at, mark, markdown, phrase_for, separated
from ..quantity import Unit, grouped, number, roundest_between
from .document import Document
from .writer import Writer

_ROWS = {"easy": (4, 6), "medium": (5, 9), "hard": (7, 14)}
_RENDERINGS = ["table"] * 4 + ["lowercase_table"] * 4 + ["separated", "bullets", "records"]
_ABOVE = ("more than", "more than", "over")
_BELOW = ("under", "less than")


class Rows(Struct, gc=False):
    """A topic: the rows that meet a condition, or all of them."""

    scene: "Roster"
    #: With a slot {was}, and its threshold marked; "" for all rows.
    predicate: str
    #: The cell of each row that the condition tests, or else its name.
    tested: list[Mention]
    mask: list[bool]
    #: The column to add up.
    measure: Measure
    values: list[Mention]

    @property
    def plural_predicate(self) -> str:
        """The condition, as said of several rows."""
        return self.predicate.replace("{was}", "were")

    @property
    def unit(self) -> Unit:
        """How a claim writes a value of the column."""
        return Unit(
            self.measure.places, noun=f" {self.scene.about(self.measure, self.measure.unit)}"
        )

    def included(self) -> list[int]:
        """The values that count. Unfit unless two or more do, as the claim would be a look-up."""
        values = [fact.units for fact, on in zip(self.values, self.mask, strict=True) if on]
        if len(values) < 2:
            raise Unfit
        return values

    def evidence(self) -> list[Evidence]:
        """Where the values stand, and the cells that the condition tests."""
        evidence = each_at("values", self.values)
        if self.predicate:
            evidence += each_at("include", self.tested)
        return evidence


class Roster(Document):
    """The scene. Its one kind of topic is Rows."""

    #: As it stands inside a sentence.
    title: str
    #: Where the grounding has the title.
    heading: Mention
    #: What a row is, and what several are; marked as phrases for the title.
    noun: str
    nouns: str
    names: list[Mention]
    #: Where the grounding has each column's header, by its text.
    headers: dict[str, Mention]
    categories: list[tuple[Category, list[Mention]]]
    measures: list[tuple[Measure, list[Mention]]]
    #: Measures that the grounding does not give.
    absent: list[Measure]

    def about(self, column: Category | Measure, words: str) -> str:
        """Words marked as a phrase for a column."""
        return phrase_for(words, self.headers[column.header])

    def about_rows(self, words: str) -> str:
        """Words marked as said of the rows themselves."""
        return phrase_for(words, self.heading)

    def has_value(self, category: Category, value: str) -> str:
        """What is said of a row that has a value, which is marked. A slot {was} may be left."""
        before, _, after = category.phrase.partition("{value}")
        was = "{was} " if before.startswith("{was} ") else ""
        before = before.removeprefix(was).strip()
        pieces = [before and self.about(category, before), value]
        said = was + " ".join(filter(None, pieces))
        return f"{said} {self.about(category, after.strip())}" if after else said

    def topic(self, kind: type, rng: Random, /) -> Rows:
        """All rows, those of one category, or those whose measure meets a limit."""
        measure, values = pick(rng, self.measures)
        choice = rng.random()
        if choice < 0.2 or not self.categories:
            predicate, tested, mask = "", self.names, [True] * len(self.names)
        elif choice < 0.75:
            predicate, tested, mask = self._by_category(rng)
        else:
            predicate, tested, mask = self._by_measure(rng, may_equal=choice > 0.87)
        return Rows(self, predicate, tested, mask, measure=measure, values=values)

    def _by_category(self, rng: Random) -> tuple[str, list[Mention], list[bool]]:
        category, cells = pick(rng, self.categories)
        value = pick(rng, cells).text
        predicate = self.has_value(category, mark("filter", value))
        return predicate, cells, [cell.text == value for cell in cells]

    def _by_measure(self, rng: Random, may_equal: bool) -> tuple[str, list[Mention], list[bool]]:
        measure, cells = pick(rng, self.measures)
        values = sorted(cell.units for cell in cells)
        if may_equal and values[-1] < 20:
            words = "exactly"
            limit = pick(rng, values)
            mask = [cell.units == limit for cell in cells]
        else:
            gap = between(rng, 0, len(values) - 2)
            above = rng.random() < 0.65
            words = pick(rng, _ABOVE if above else _BELOW)
            limit = roundest_between(values[gap], values[gap + 1])
            mask = [(cell.units > limit) == above for cell in cells]
        if limit == 10**measure.places:
            # The unit is a plural.
            raise Unfit
        shown = mark("filter", grouped(limit, measure.places))
        verb, unit = self.about(measure, measure.verb), self.about(measure, measure.unit)
        return f"{verb} {words} {shown} {unit}", cells, mask


def make_roster(setting: Setting) -> Roster:
    """Draw a roster and write its grounding."""
    roster = Roster()
    writer = Writer(roster, setting)
    is_a_log = writer.rng.random() < 0.2
    data = pick(writer.rng, common().rosters if is_a_log else writer.domain.rosters)
    count = between(writer.rng, *_ROWS[writer.difficulty])

    title = data.title.replace("{org}", roster.org).replace("{year}", str(writer.year))
    title = title.format_map(writer.names)
    opens_with_name = data.title.startswith("{")
    roster.title = title if opens_with_name else title[0].lower() + title[1:]
    roster.names = [Mention(writer.names.one_of(data.names)) for _ in range(count)]
    roster.categories = _draw_categories(data, writer, count)
    roster.measures = _draw_measures(data, writer, count)
    shown = [measure for measure, _ in roster.measures]
    roster.absent = [measure for measure in data.measures if measure not in shown]

    roster.heading = Mention(title)
    heading = writer.page.mark(roster.heading)
    if roster.org not in title:
        heading = f"{roster.org}\n\n{heading}"
    noun, nouns = data.noun.split(" | ")
    remarks = [_remark(roster, writer, noun, nouns) for _ in range(writer.remarks)]
    remarks = list(dict(remarks).values())
    writer.finish(heading, _render(roster, data.header, writer, dated=is_a_log), remarks)
    roster.noun, roster.nouns = roster.about_rows(noun), roster.about_rows(nouns)
    return roster


def _remark(roster: Roster, writer: Writer, noun: str, nouns: str) -> tuple[str, str]:
    """What a true sentence on a row or two is about, and the sentence."""
    rng = writer.rng
    measure, cells = pick(rng, roster.measures)
    category, values = pick(rng, roster.categories)
    row, other = two(rng, range(len(cells)))
    passage = pick(rng, ("row_value", "row_value", "row_category", "row_top", "row_method"))
    figures = [cell.units for cell in cells]
    most = pick(rng, ("most", "most", "fewest"))
    extreme = max(figures) if most == "most" else min(figures)
    if passage == "row_top" and figures.count(extreme) == 1:
        row = figures.index(extreme)
    elif passage == "row_top":
        passage = "row_value"
    if passage == "row_value" and figures[row] == 1:
        # The unit is a plural.
        passage = "row_category"
    sentence = writer.sentence(
        passage,
        name=roster.names[row].text,
        other=roster.names[other].text,
        verb=measure.verb,
        unit=measure.unit,
        value=grouped(figures[row], measure.places),
        other_value=grouped(figures[other], measure.places),
        predicate=category.phrase.format(was="was", value=values[row].text),
        other_predicate=category.phrase.format(was="was", value=values[other].text),
        most=most,
        noun=noun,
        nouns=nouns,
    )
    return passage if passage == "row_method" else roster.names[row].text, sentence


def _draw_categories(
    data: RosterData, writer: Writer, rows: int
) -> list[tuple[Category, list[Mention]]]:
    rng = writer.rng
    most = 1 if writer.difficulty == "easy" else 3
    columns: list[tuple[Category, list[Mention]]] = []
    for category in some(rng, data.categories, between(rng, 1, most)):
        count = between(rng, 2, 4)
        # A pattern such as "{place}" gives another value each time.
        patterns = category.values * count if "{" in category.values[0] else category.values
        values = [pattern.format_map(writer.names) for pattern in some(rng, patterns, count)]
        columns.append((category, [Mention(pick(rng, values)) for _ in range(rows)]))
    return columns


def _draw_measures(
    data: RosterData, writer: Writer, rows: int
) -> list[tuple[Measure, list[Mention]]]:
    rng = writer.rng
    fewest = 1 if writer.difficulty == "easy" else 2
    most = len(data.measures)
    if Need.MISSING_COLUMN in writer.needs:
        most -= 1
    columns: list[tuple[Measure, list[Mention]]] = []
    for measure in some(rng, data.measures, between(rng, fewest, most)):
        low, high = (round(edge * 10**measure.places) for edge in measure.range)
        cells = [number(between(rng, low, high), measure.places) for _ in range(rows)]
        columns.append((measure, cells))
    return columns


def _render(roster: Roster, header: str, writer: Writer, *, dated: bool) -> str:
    rng = writer.rng
    rendering = roster.rendering = pick(rng, _RENDERINGS)
    roster.lowercase = rendering == "lowercase_table"
    commas = rendering in ("table", "bullets") and rng.random() < 0.8
    quote = '"' if rendering == "records" else ""
    columns = _columns(roster, header, writer, commas=commas, quote=quote, dated=dated)
    headers, *rows = map(list, zip(*columns, strict=True))

    roster.headers = {name: Mention(name) for name in headers}

    def marked(name: str, shown: str = "") -> str:
        return writer.page.mark(roster.headers[name], shown)

    if rendering == "records":
        keys = [f'"{marked(name, _key(name))}"' for name in headers]
        records = ["  {" + _fields(keys, row, ", ") + "}" for row in rows]
        return "[\n" + ",\n".join(records) + "\n]"
    if rendering == "bullets":
        keys = [marked(name) for name in headers[1:]]
        return "\n".join([f"- {row[0]} — {_fields(keys, row[1:], '; ')}" for row in rows])

    heads = [marked(name) for name in headers]
    if rng.random() < 0.18:
        totals = _totals(roster, commas)
        rows.append(["Total", *[totals.get(name, "") for name in headers[1:]]])
    elif rng.random() < 0.3:
        heads = ["No.", *heads]
        rows = [[str(at), *row] for at, row in enumerate(rows, 1)]
    if rendering == "separated":
        return separated([heads, *rows], pick(rng, "\t;"))
    return markdown([heads, *rows])


def _columns(
    roster: Roster, header: str, writer: Writer, *, commas: bool, quote: str, dated: bool
) -> list[list[str]]:
    """Each column as its header and its printed cells, the names first."""
    rng, marked = writer.rng, writer.page.mark
    columns: list[list[str]] = []
    for category, cells in roster.categories:
        columns.append([category.header, *[quote + marked(cell) + quote for cell in cells]])
    for measure, cells in roster.measures:
        if commas:
            shown = [marked(cell, grouped(cell.units, measure.places)) for cell in cells]
        else:
            shown = [marked(cell) for cell in cells]
        columns.append([measure.header, *shown])
    if (dated or writer.difficulty == "hard") and rng.random() < 0.5:
        new_year = date(writer.year, 1, 1).toordinal()
        style = pick(rng, (0, 2))
        days = sorted(new_year + between(rng, 0, 364) for _ in roster.names)
        columns.append(["Date", *[quote + write_date(day, style) + quote for day in days]])
    if rng.random() < 0.5:
        rng.shuffle(columns)
    names = [quote + marked(name) + quote for name in roster.names]
    return [[header, *names], *columns]


def _key(header: str) -> str:
    return json.dumps(header.lower().replace(" ", "_"), ensure_ascii=False)[1:-1]


def _fields(keys: list[str], values: list[str], separator: str) -> str:
    return separator.join([f"{key}: {value}" for key, value in zip(keys, values, strict=True)])


def _totals(roster: Roster, commas: bool) -> dict[str, str]:
    totals: dict[str, str] = {}
    for measure, cells in roster.measures:
        total = grouped(sum([cell.units for cell in cells]), measure.places)
        totals[measure.header] = total if commas else total.replace(",", "")
    return totals
