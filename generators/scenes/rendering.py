"""Choosing how a sheet is printed, and putting its grounding together."""

from collections.abc import Sequence
from copy import copy

from msgspec.structs import replace

from ..chance import between, pick
from ..domain import Phrase
from ..quantity import Unit
from .commentary import Commentary
from .layouts import Layouts
from .report import Report
from .sheet import Sheet
from .timeline import Timeline
from .writer import Writer

# Each is a method of Layouts. One that is listed twice is twice as likely.
_TABLES = ["table"] * 9 + ["filing"] * 5 + ["tabbed"]
_OF_ANY_PERIOD = [*_TABLES, *["table_and_prose"] * 3, *["prose"] * 4]
_RENDERINGS = [*_OF_ANY_PERIOD, "periods_in_rows", "periods_in_rows", "bullets", "records"]


def choose_table(writer: Writer) -> str:
    """One of the renderings that has a column for each period."""
    # A small model learns to read a table's rows and columns far sooner from plain ones.
    return "table" if writer.difficulty == "easy" else pick(writer.rng, _TABLES)


def choose_rendering(writer: Writer, timeline: Timeline) -> str:
    """Any rendering that suits the periods."""
    if writer.difficulty == "easy" or timeline.quarters_to_date:
        return choose_table(writer)
    rendering = pick(writer.rng, _RENDERINGS if timeline.is_unbroken else _OF_ANY_PERIOD)
    # Nobody lists four years of every line in sentences.
    return "table" if rendering == "prose" and timeline.count > 3 else rendering


def render(report: Report, closing: Sequence[str] = ()) -> None:
    """Write a sheet's grounding, and leave the sheet with what claims may be about."""
    sheet, timeline = report.sheet, report.timeline
    is_wide = len(sheet.lines) > 7 or len(report.headings) > 1
    if report.rendering == "periods_in_rows" and is_wide:
        report.rendering = "table"
    sheet.rendering = report.rendering
    commentary = Commentary(report)
    layouts = Layouts(report, commentary)
    body = getattr(layouts, report.rendering)()
    body = "\n\n".join([body, *layouts.footnotes])
    if timeline.year_end not in body:
        # A claim must not give a date that its grounding lacks.
        for period in sheet.periods:
            period.long = period.name

    heading = _heading(report, unit=f" {layouts.unit_note()}" if layouts.unit_pending else "")
    report.writer.finish(heading, body, commentary.remarks(), closing)

    names = [sheet.absent, *(line.names for line in sheet.lines)]
    sheet.bare_labels = frozenset(name.text for own in names for name in own[2:])
    if timeline.quarters_to_date:
        _keep_one_pair(sheet, first=pick(report.rng, (0, 2)))
    _set_per_share_apart(sheet)


def _heading(report: Report, unit: str) -> str:
    passage = "heading"
    if report.site:
        passage = "premises_heading"
    elif report.is_accounts:
        passage = "accounts_heading"
    elif report.rendering in ("prose", "bullets"):
        passage = "prose_heading"
    title = report.sheet.title
    return report.writer.sentence(
        passage,
        org=report.sheet.org,
        site=report.site,
        title=title,
        lower=title.lower(),
        upper=title.upper(),
        note=str(between(report.rng, 2, 24)),
        unit=unit,
    )


def _keep_one_pair(sheet: Sheet, first: int) -> None:
    """A quarter is never set against a year to date, so claims are on one or the other."""
    sheet.complete = False
    sheet.periods = sheet.periods[first : first + 2]
    for line in sheet.lines:
        line.cells = line.cells[first : first + 2]


def _set_per_share_apart(sheet: Sheet) -> None:
    lines = [replace(line, kind="total") for line in sheet.lines if line.kind == "per_share"]
    if not lines:
        return
    per_share = copy(sheet)
    per_share.lines = lines
    per_share.unit = Unit(2, sheet.unit.symbol)
    per_share.scale_note = None
    per_share.absent = [Phrase("dividends per share", "were"), Phrase("book value per share")]
    sheet.per_share = per_share
