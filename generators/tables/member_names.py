"""What a claim calls the rows of a list: Norway, the Netherlands, renewables, order 10001."""

import re
from collections.abc import Container

from ..domain import Phrase
from .casing import are_shouted, as_common_noun, in_sentence, unshouted
from .columns import Column
from .heads import Head
from .measure_names import NOT_PLAIN, SIMPLE, UNNAMED, MeasureName
from .series import Entry, Series
from .words import MEMBERS, NAMED_THINGS

#: The label of a row that is called nothing but a total.
TOTAL = re.compile(r"(?:sub-?|grand )?totals?|", re.IGNORECASE)

_OWNERS = re.compile(
    rf"(?:{NAMED_THINGS}|department|agency|ministry|university|museum|hotel|zoo)"
    r"(?: name| or .*)?|name",
    re.IGNORECASE,
)
_PLACES = re.compile(r"(?:country|state|county|city|town|province|district|region)(?: name)?")
_SOURCES = re.compile(r"(?:\w+ )?(?:source|fuel)")
_FIELDS = re.compile(r"major|subject|field|industry|sector")
_JOBS = re.compile(r"occupation|profession|job(?: category| title)?")
_ROW_NOUNS = re.compile(
    r"(?:\w+ )?(?:category|order|invoice|transaction|payment|ticket|age|group|type|class|course"
    r"|project|model|brand|item|route|party|candidate|film|book|game|crop|zoo|ministry|campaign"
    rf"|account|vendor|person|student|patient|{MEMBERS.pattern})|{_FIELDS.pattern}|{_JOBS.pattern}"
    rf"|{_SOURCES.pattern}",
    re.IGNORECASE,
)
_TAKES_THE = re.compile(
    r"(?:United (?:States|Kingdom|Arab|Nations)|Netherlands$|Philippines$|Bahamas$|Maldives$"
    r"|Gambia$|Seychelles$|USA?$|UK$|UAE$|EU$|World$"
    r"|(?:Department|Ministry|Office|Bureau|Corps|University|Republic|District|Isle) of )"
    r"|(?!The |Other )[^(]* (?:Republic|Islands|Union|Administration|Agency|Foundation|Commission"
    r"|Federation|Branch|Office of .*)(?: \(.*)?$"
)
_NUMBERED = re.compile(r"[0-9][0-9+.–-]*")
_WORDS = r"[^\W\d_][\w'’.*-]*(?: (?:[^\W\d_][\w'’.*-]*|[&/])){0,7}"
_ORDINARY = re.compile(rf"{_WORDS}(?: \({_WORDS}\))?")
_JOINT = re.compile(r" (?:and|&|/) ")
# A claim's own words, which only quotes would set apart from it.
_ASSERTING = re.compile(
    r"^(?:total|all|average|mean|sum|others?$|none$|unknown$)"
    r"|\b(?:than|less|more|plus|minus|not|no|combined|together|includ\w+|excluding|of which)\b",
    re.IGNORECASE,
)
_MOST_WORDS_OF_AN_OWNER = 3


class MemberName(Phrase, frozen=True, gc=False, kw_only=True):
    """One row's figure, with its parts apart, so that a claim can say the measure only once."""

    member: str
    measure: MeasureName
    #: What joins the measure to a member: "of", "for", "in" or "from".
    link: str
    #: Its rows are things that have their figures, as a country has a population.
    owns: bool

    @property
    def possessive(self) -> str:
        """As in "Peru's", or "" for a name that reads badly so."""
        words = self.member.removeprefix("the ").split()
        is_short = len(words) <= _MOST_WORDS_OF_AN_OWNER and "of" not in words
        ends_well = re.search(r"[^\W\d_s]$", self.member) and not _JOINT.search(self.member)
        can_own = self.owns and not self.measure.counted and not self.measure.cryptic
        return f"{self.member}'s" if can_own and is_short and ends_well else ""


def name_members(series: Series, entries: list[Entry], measure: MeasureName) -> dict[Entry, Phrase]:
    """A name for each of these entries of a series."""
    columns = [_Labels(column, series, at) for at, column in enumerate(series.labels)]
    heading = series.labels[0].head.text.lower()
    owns = len(columns) == 1 and _OWNERS.fullmatch(heading) is not None
    names: dict[Entry, Phrase] = {}
    for entry in entries:
        pairs = zip(columns, entry.head.labels, strict=True)
        first, *others = [column.name(label) for column, label in pairs]
        member = f"{first} ({', '.join(others)})" if others else first
        if TOTAL.fullmatch(entry.head.text):
            member = f'"{entry.head.text}"'
        if measure is UNNAMED and not member.startswith("row "):
            is_total = TOTAL.fullmatch(entry.head.text)
            names[entry] = Phrase(f"the {member} line" if is_total else member)
        elif entry.head.text.casefold() == f"total {measure.text}".casefold():
            names[entry] = Phrase(f"total {measure.text}", measure.was)
        else:
            link = _link(heading, measure, owns=owns)
            names[entry] = member_name(member, measure, link, owns=owns)
    return names


def member_name(member: str, measure: MeasureName, link: str, *, owns: bool) -> MemberName:
    """As in "Peru's population" or "the net generation from renewables"."""
    if member.startswith('"'):
        link = "for"

    def named(text: str) -> MemberName:
        return MemberName(text, measure.was, member=member, measure=measure, link=link, owns=owns)

    linked = named(f"the {measure.text} {link} {member}")
    return named(f"{linked.possessive} {measure.text}") if linked.possessive else linked


def _link(heading: str, measure: MeasureName, *, owns: bool) -> str:
    if measure.counted:
        return "in" if _PLACES.fullmatch(heading) or _FIELDS.fullmatch(heading) else "for"
    if not measure.is_noun or " of " in measure.text or " per " in measure.text:
        return "for"
    if _SOURCES.fullmatch(heading) and not re.search(r"price|cost|share|rate", measure.text):
        return "from"
    return "of" if owns else "for"


class _Labels:
    """One of the columns that name the rows."""

    def __init__(self, column: Column, series: Series, at: int) -> None:
        labels = [entry.head.labels[at] for entry in series.entries if entry.head.labels]
        heading = column.head.text.lower()
        self._column = column
        self._all = {label.casefold() for label in labels}
        self._shouted = are_shouted(labels)
        self._common = any(kind.fullmatch(heading) for kind in (_FIELDS, _JOBS))
        # A source may be a fuel, or a firm or a paper.
        self._common |= bool(_SOURCES.fullmatch(heading)) and _are_fuels(labels)

    def name(self, label: str) -> str:
        if _NUMBERED.fullmatch(label) and self._column.role != "period":
            heading = self._column.head.text
            noun = re.sub(r"(?i)(?<=\w) (?:id|no\.?|number)$", "", heading) or "row"
            is_capitalised = noun.istitle() or noun == noun.capitalize()
            return f"{noun.lower() if is_capitalised else noun} {label}"
        text = unshouted(label) if self._shouted else label
        if needs_quotes(text, self._all) or (text.islower() and not self._common):
            return f'"{text}"'
        if self._common:
            return as_common_noun(text)
        return f"the {text}" if _TAKES_THE.match(text) else text


def _are_fuels(labels: list[str]) -> bool:
    fuel = re.compile(r"\b(?:fuels?|coal|gas|nuclear|renewables?|wind|solar|hydro\w*)\b", re.I)
    return 2 * sum(fuel.search(label) is not None for label in labels) > len(labels)


def needs_quotes(label: str, labels: Container[str]) -> bool:
    """Whether a reader could mistake where a label ends, among these others in lower case."""
    if not _ORDINARY.fullmatch(label) or _ASSERTING.search(label):
        return True
    parts = _JOINT.split(label.casefold())
    return len(parts) > 1 and any(part in labels for part in parts)


def category_name(head: Head) -> str:
    """What a column of categories is, to follow "whose"; "" if its heading is no plain noun."""
    is_noun = SIMPLE.fullmatch(head.text) and not re.match(r"(?i)(?:is|has|was) ", head.text)
    if not is_noun or NOT_PLAIN.search(head.text) or _JOINT.search(head.text):
        return ""
    return head.text.lower() if head.text == head.text.capitalize() else in_sentence(head.text)


def row_nouns(labels: list[Column]) -> tuple[str, str]:
    """What one row of a list is, and what several are."""
    heading = re.sub(r"(?i) (?:name|title|id|code|no\.?|number)$", "", labels[0].head.text).lower()
    nouns = heading.split(" or ")
    if len(labels) > 1 or not _ROW_NOUNS.fullmatch(nouns[0]) or not SIMPLE.fullmatch(heading):
        return "row", "rows"
    return heading, " or ".join(map(_plural, nouns))


def _plural(noun: str) -> str:
    if noun.endswith("species"):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("ch", "ss")) else "s")
