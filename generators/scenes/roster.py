"""A roster: one row an entity, with categories to filter by and measures to add up."""

import json
from datetime import date
from random import Random

from msgspec import Struct

from ..chance import between, pick, some
from ..domain import Category, Measure
from ..family import Setting, Unfit
from ..page import Mention, mark, markdown, separated
from ..quantity import grouped, number
from .document import Document, Writer, write_date
from .sheet import roundest_between

_ROWS = {"easy": (4, 6), "medium": (5, 9), "hard": (7, 14)}
_RENDERINGS = (*["table"] * 4, *["lowercase_table"] * 4, "separated", "bullets", "records")
_ABOVE, _BELOW = ("more than", "more than", "over"), ("under", "less than")


class Rows(Struct, gc=False):
    """The rows that meet a condition, or all of them."""

    scene: "Roster"
    #: With a slot {was}, and its threshold marked; "" for all rows.
    predicate: str
    #: The cell of each row that the condition tests, or else its name.
    tested: list[Mention]
    mask: list[bool]
    #: The column to add up.
    measure: Measure
    values: list[Mention]


class Roster(Document):
    #: As it stands inside a sentence.
    title: str
    noun: str
    nouns: str
    names: list[Mention]
    categories: list[tuple[Category, list[Mention]]]
    measures: list[tuple[Measure, list[Mention]]]
    #: Measures that the grounding does not give.
    absent: list[Measure]

    def topic(self, kind: type, rng: Random, /) -> Rows:
        summed, choice = pick(rng, self.measures), rng.random()
        if choice < 0.27 or not self.categories:
            return Rows(self, "", self.names, [True] * len(self.names), *summed)
        if choice < 0.75:
            category, cells = pick(rng, self.categories)
            value = pick(rng, cells).text
            predicate = category.phrase.replace("{value}", mark("filter", value))
            return Rows(self, predicate, cells, [cell.text == value for cell in cells], *summed)
        measure, cells = pick(rng, self.measures)
        values = sorted(cell.units for cell in cells)
        if values[-1] < 20 and choice > 0.87:
            words, limit = "exactly", pick(rng, values)
            mask = [cell.units == limit for cell in cells]
        else:
            gap, above = between(rng, 0, len(values) - 2), rng.random() < 0.65
            words, limit = (
                pick(rng, _ABOVE if above else _BELOW),
                roundest_between(values[gap], values[gap + 1]),
            )
            mask = [(cell.units > limit) == above for cell in cells]
        if limit == 10**measure.places:
            raise Unfit
        predicate = f"{measure.verb} {words} {mark('filter', grouped(limit, measure.places))} {measure.unit}"
        return Rows(self, predicate, cells, mask, *summed)


def make_roster(setting: Setting) -> Roster:
    roster = Roster()
    writer, rng = Writer(roster, setting), setting.rng
    data = pick(rng, writer.domain.rosters)
    count, crowded = between(rng, *_ROWS[writer.difficulty]), writer.difficulty != "easy"
    title = (
        data.title.replace("{org}", roster.org)
        .replace("{year}", str(writer.year))
        .format_map(writer.names)
    )
    roster.title = title if data.title[0] == "{" else title[0].lower() + title[1:]
    roster.noun, roster.nouns = data.noun.split(" | ")
    roster.names = [Mention(writer.names.one_of(data.names)) for _ in range(count)]

    roster.categories = []
    for category in some(rng, data.categories, between(rng, 1, 3 if crowded else 1)):
        kinds = between(rng, 2, 4)
        patterns = category.values * kinds if "{" in category.values[0] else category.values
        values = [value.format_map(writer.names) for value in some(rng, patterns, kinds)]
        roster.categories.append((category, [Mention(pick(rng, values)) for _ in range(count)]))
    most = len(data.measures) - ("missing_evidence" in setting.families)
    shown = some(rng, data.measures, between(rng, 1 + crowded, most))
    roster.absent = [measure for measure in data.measures if measure not in shown]
    roster.measures = []
    for measure in shown:
        low, high = (round(edge * 10**measure.places) for edge in measure.range)
        roster.measures.append(
            (measure, [number(between(rng, low, high), measure.places) for _ in range(count)])
        )

    heading = title if roster.org in title else f"{roster.org}\n\n{title}"
    writer.finish(heading, _render(roster, data.header, writer))
    return roster


def _render(roster: Roster, header: str, writer: Writer) -> str:
    rng, marked = writer.rng, writer.page.mark
    rendering = roster.rendering = pick(rng, _RENDERINGS)
    roster.lowercase = rendering == "lowercase_table"
    commas = rendering in ("table", "bullets") and rng.random() < 0.8
    quote = '"' * (rendering == "records")

    columns = [
        [c.header, *[quote + marked(cell) + quote for cell in cells]]
        for c, cells in roster.categories
    ]
    totals: dict[str, str] = {}
    for measure, cells in roster.measures:
        shown = [
            marked(cell, grouped(cell.units, measure.places) if commas else "") for cell in cells
        ]
        columns.append([measure.header, *shown])
        total = grouped(sum([cell.units for cell in cells]), measure.places)
        totals[measure.header] = total if commas else total.replace(",", "")
    if writer.difficulty == "hard" and rng.random() < 0.4:
        day, style = date(writer.year, 1, 1).toordinal(), pick(rng, (0, 2))
        days = sorted(day + between(rng, 0, 364) for _ in roster.names)
        columns.append(["Date", *[quote + write_date(day, style) + quote for day in days]])
    if rng.random() < 0.5:
        rng.shuffle(columns)
    columns.insert(0, [header, *[quote + marked(name) + quote for name in roster.names]])
    headers, *rows = map(list, zip(*columns, strict=True))

    if rendering == "records":
        keys = [json.dumps(name.lower().replace(" ", "_"), ensure_ascii=False) for name in headers]
        records = ["  {" + ", ".join(map("{}: {}".format, keys, row)) + "}" for row in rows]
        return "[\n" + ",\n".join(records) + "\n]"
    if rendering == "bullets":
        return "\n".join(
            [
                f"- {row[0]} — " + "; ".join(map("{}: {}".format, headers[1:], row[1:]))
                for row in rows
            ]
        )
    if rng.random() < 0.18:
        rows.append(["Total", *[totals.get(name, "") for name in headers[1:]]])
    elif rng.random() < 0.3:
        headers, rows = ["No.", *headers], [[str(at), *row] for at, row in enumerate(rows, 1)]
    table = [headers, *rows]
    return separated(table, pick(rng, "\t;")) if rendering == "separated" else markdown(table)
