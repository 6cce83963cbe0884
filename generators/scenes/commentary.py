"""What a report says about its own figures. Each remark is worked out from them, and so is true."""

from collections.abc import Callable
from itertools import pairwise

from ..chance import between, pick
from ..page import capital
from ..quantity import SCALE_NAMES, grouped, plain, to_figures
from .passages import draw_pattern
from .report import Report
from .sheet import Line

# A verb, a noun with and without its article, a comparative and an adverb.
_RISING = (
    ("increased", "increased", "rose", "grew"),
    (("an increase", "increase"), ("an increase", "increase"), ("a rise", "rise")),
    "higher",
    "up",
)
_FALLING = (
    ("decreased", "decreased", "fell", "declined", "dropped"),
    (("a decrease", "decrease"), ("a decline", "decline"), ("a fall", "fall")),
    "lower",
    "down",
)
_AMOUNTS = ("item", "subtotal", "total", "net")


class Commentary:
    """Remarks on a report's latest period, mostly against the one before."""

    def __init__(self, report: Report) -> None:
        rng = self.rng = report.rng
        self.report = report
        self.sheet = report.sheet
        self.sentence = report.writer.sentence
        self.new = len(self.sheet.periods) - 1
        if report.timeline.quarters_to_date and rng.random() < 0.5:
            self.new = 1
        self.old = self.new - 1
        #: Its sentences say "for the year ended June 30, 2019", and not "in 2019".
        self.is_formal = rng.random() < 0.3 or report.timeline.noun == "period"
        #: The lines whose change has been given a cause.
        self.explained: list[Line] = []

    def at(self, *periods: int) -> str:
        """Words such as "in 2019" or "at June 30, 2019 and 2018"."""
        sheet = self.sheet
        named = [sheet.periods[period] for period in periods]
        word, names = "in", [period.name for period in named]
        if self.is_formal:
            word, names = "at" if sheet.balances else "for", [period.long for period in named]
        if len(names) > 1 and len({name[:-4] for name in names}) == 1:
            opening = names[0].replace("year ended", "years ended")
            names = [opening, *(name[-4:] for name in names[1:])]
        *others, last = names
        return f"{word} {', '.join(others)} and {last}" if others else f"{word} {last}"

    def before(self) -> str:
        """Words for the earlier period, in a sentence that has already named the later one."""
        is_interim = self.report.timeline.noun == "period" and not self.sheet.balances
        if not is_interim or self.rng.random() < 0.3:
            return self.at(self.old)
        year = self.sheet.periods[self.old].name[-4:]
        return draw_pattern(self.rng, "same_period").format(year=year)

    def noun(self, line: Line) -> str:
        """What is counted, unless the line's name says so itself."""
        noun = self.sheet.unit.noun
        return "" if noun[1:].removesuffix("s") in line.names[0].text else noun

    def spoken(self, line: Line, units: int) -> str:
        """An amount as a sentence has it. One from a table in thousands may be rounded."""
        unit = self.sheet.unit
        if unit.scale != 1000:
            digits = grouped(units, unit.places) + SCALE_NAMES[unit.scale]
        elif abs(units) < 1000:
            digits = grouped(1000 * units, 0)
        else:
            digits = grouped((abs(units) + 50) // 100, 1) + " million"
        return unit.symbol + digits + self.noun(line)

    def movement(self, line: Line) -> dict[str, str] | None:
        """The slots for a line's latest change; None unless that is between positive figures."""
        if self.old < 0:
            return None
        old, new = self._units(line, self.old), self._units(line, self.new)
        if min(old, new) <= 0 or abs(new - old) * 1000 < old:
            return None
        return self._direction(new - old) | {
            "amount": self.spoken(line, new - old),
            "percent": _percent(abs(new - old), old),
        }

    def explain(self, line: Line) -> str:
        """A sentence on why a line moved; "" if there is nothing to say."""
        slots = self.movement(line)
        if slots is None or line in self.explained or line.kind == "rate":
            return ""
        if line.kind != "item":
            return self._driven(line)
        return self.sentence("explained", **slots, **self._about(line), cause=self._cause(line))

    def footnote(self, line: Line) -> str:
        """A note to an item; "" if its figure is too small to have a part."""
        return self._with_a_part("footnote", line)

    def remarks(self) -> list[str]:
        """As many remarks as the difficulty asks for, in the order of their lines."""
        wanted = self.report.writer.remarks
        kinds: list[Callable[[Line], str]] = [self._portion, self._largest, self._included]
        kinds += [self._method, self._leading_part]
        if self.report.rendering == "prose":
            wanted //= 2
        else:
            kinds += [self._moved] * 4 + [self._nil, self._trend, self._portion]
        lines = [line for line in self.sheet.lines if line.kind in (*_AMOUNTS, "rate")]
        made: dict[tuple[int, str], str] = {}
        for _ in range(5 * wanted):
            at, kind = between(self.rng, 0, len(lines) - 1), pick(self.rng, kinds)
            if (at, kind.__name__) not in made and (remark := kind(lines[at])):
                made[at, kind.__name__] = remark
            if len(made) == wanted:
                break
        return [made[key] for key in sorted(made)]

    def _units(self, line: Line, period: int) -> int:
        """A line's figure for all its parts together."""
        return line.cells[period][-1].units

    def _direction(self, change: int) -> dict[str, str]:
        verbs, nouns, higher, up = _RISING if change > 0 else _FALLING
        a_rise, rise = pick(self.rng, nouns)
        rose = pick(self.rng, verbs)
        return {"rose": rose, "a_rise": a_rise, "rise": rise, "higher": higher, "up": up}

    def _about(self, line: Line) -> dict[str, str]:
        name = line.names[0]
        return {
            "org": self.sheet.org,
            "item": name.text,
            "was": name.was,
            "new": self.spoken(line, self._units(line, self.new)),
            "at_new": self.at(self.new),
            "before": self.before(),
        }

    def _cause(self, line: Line) -> str:
        self.explained.append(line)
        rose = self._units(line, self.new) > self._units(line, self.old)
        passage = "cause_of_rise" if rose else "cause_of_fall"
        if self.report.site:
            return draw_pattern(self.rng, f"site_{passage}")
        return draw_pattern(self.rng, passage).format(site=self.report.writer.site())

    def _moved(self, line: Line) -> str:
        slots = self.movement(line)
        if slots is None:
            return ""
        slots |= self._about(line)
        if line.kind == "rate":
            old, new = (line.cells[period][0].text + "%" for period in (self.old, self.new))
            return self.sentence("rate_moved", **slots | {"old": old, "new": new})
        slots["old"] = self.spoken(line, self._units(line, self.old))
        if slots["old"] == slots["new"]:
            return ""
        moved = draw_pattern(self.rng, "moved").format_map(slots)
        if line.kind != "item":
            return f"{capital(moved)}. {self._driven(line)}".rstrip()
        if line not in self.explained and self.rng.random() < 0.6:
            moved += f", {draw_pattern(self.rng, 'because')} {self._cause(line)}"
        return capital(moved) + "."

    def _driven(self, total: Line) -> str:
        """Name the item that moved most in a total's direction, and perhaps one against it."""

        def change(line: Line) -> int:
            return self._units(line, self.new) - self._units(line, self.old)

        sign = 1 if change(total) > 0 else -1
        parts = [line for line in self.sheet.lines if total in line.within and line.kind == "item"]
        parts.sort(key=lambda line: sign * change(line))
        if not parts or 2 * sign * change(parts[-1]) < sign * change(total):
            return ""

        def slots(line: Line) -> dict[str, str]:
            amount = self.spoken(line, change(line))
            return self._direction(change(line)) | {"item": line.names[0].text, "amount": amount}

        offset = ""
        if sign * change(parts[0]) < 0 and self.rng.random() < 0.7:
            offset = draw_pattern(self.rng, "offset").format_map(slots(parts[0]))
        return self.sentence("driven", **slots(parts[-1]), total=total.names[0].text, offset=offset)

    def _shares(self, line: Line, whole: Line | None) -> dict[str, str] | None:
        """The slots for a line's share of a whole; None unless it has one in both periods."""
        if whole is None or line.kind == "rate":
            return None
        pairs = [(self._units(line, at), self._units(whole, at)) for at in (self.old, self.new)]
        if not all(part < total < 500 * part for part, total in pairs):
            return None
        old_share, share = (_percent(part, total) for part, total in pairs)
        total = whole.names[0].text
        return self._about(line) | {"total": total, "share": share, "old_share": old_share}

    def _portion(self, line: Line) -> str:
        slots = self._shares(line, line.against or next(iter(line.within), None))
        if slots is None:
            return ""
        passage = "portion" if self.old >= 0 else "portion_once"
        return self.sentence("measured" if line.against else passage, **slots)

    def _largest(self, total: Line) -> str:
        parts = [line for line in self.sheet.lines if total in line.within and line.kind == "item"]
        parts.sort(key=lambda line: self._units(line, self.new))
        if len(parts) < 2 or self._units(parts[-1], self.new) == self._units(parts[-2], self.new):
            return ""
        slots = self._shares(parts[-1], total)
        return self.sentence("largest", **slots) if slots else ""

    def _leading_part(self, line: Line) -> str:
        values = [cell.units for cell in line.cells[self.new][:-1]]
        if not values or min(values) < 0 or values.count(max(values)) > 1:
            return ""
        slots = self._about(line) | {"new": self.spoken(line, max(values))}
        part = self.sheet.parts[values.index(max(values))].lstrip()
        return self.sentence("leading_part", **slots, part=part)

    def _trend(self, line: Line) -> str:
        timeline = self.report.timeline
        values = [self._units(line, period) for period in range(timeline.count)]
        if len(values) < 3 or min(values) <= 0 or line.kind == "rate":
            return ""
        slots = self._about(line) | {"noun": timeline.noun, "nouns": timeline.noun + "s"}
        steps = [after - before for before, after in pairwise(values)]
        if min(steps) > 0 or max(steps) < 0:
            first, oldest = self.sheet.periods[0].name, self.spoken(line, values[0])
            slots |= self._direction(steps[0])
            return self.sentence("steady", **slots, first=first, oldest=oldest)
        peak = max(values)
        if values.count(peak) > 1:
            return ""
        at_peak = self.at(values.index(peak))
        return self.sentence("peaked", **slots, at_peak=at_peak, peak=self.spoken(line, peak))

    def _nil(self, line: Line) -> str:
        if self._units(line, 0):
            return ""
        return self.sentence("nil", **self._about(line) | {"at_old": self.at(0)})

    def _included(self, line: Line) -> str:
        return "" if self.report.site else self._with_a_part("included", line)

    def _with_a_part(self, passage: str, line: Line) -> str:
        units = self._units(line, self.new)
        if line.kind != "item" or units < 40:
            return ""
        part = self.spoken(line, to_figures(units * (0.05 + 0.3 * self.rng.random()), 2))
        site = "the annexe" if self.report.site else self.report.writer.site()
        return self.sentence(passage, **self._about(line), some=part, site=site)

    def _method(self, line: Line) -> str:
        return self.sentence("method", **self._about(line)) if line.kind == "item" else ""


def _percent(part: int, whole: int) -> str:
    """To one decimal, with a half rounded up."""
    return plain((2000 * part + whole) // (2 * whole), 1) + "%"
