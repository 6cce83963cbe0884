"""What a claim calls an item, as a person would and such that it can mean no other."""

import re
from collections import Counter

from ..domain import Phrase
from .columns import Column
from .heads import Head
from .series import Entry, Series
from .words import COUNTED, GENERIC, MEASURE_NOUNS, MONEY_NOUNS, NAMED_THINGS, level_nature

_PREPOSITION = r" (?:of|for|from|per|on|before|after) "
_WORD = r"[^\W\d_][\w'’-]*"


def _ending_in(nouns: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?:[\w-]+ ){{0,4}}?(?P<noun>{nouns})(?:{_PREPOSITION}[\w-]+(?: [\w-]+){{0,2}})?",
        re.IGNORECASE,
    )


_MONEY_PHRASE = _ending_in(MONEY_NOUNS)
_MEASURE_PHRASE = _ending_in(MEASURE_NOUNS)
_NOT_PLAIN = re.compile(
    r"\b(?:and|or|less|plus|add|at|in|to|by|includes?|including|of which)\b", re.IGNORECASE
)
_COMMON = re.compile(
    rf"(?:{MONEY_NOUNS}|total|net|gross|other|operating|(?:non|pre)-\w+|\w{{3,}}(?:ed|ing)|current"
    r"|trade|accounts|basic|free)\b",
    re.IGNORECASE,
)
_SIMPLE = re.compile(rf"{_WORD}\.?(?: {_WORD}\.?){{0,5}}")
_VAGUE = re.compile(r"others?|basic|diluted|(?:non-?)?current|net|gross", re.IGNORECASE)
# Under "Includes stock-based compensation of:", a row "Cost of sales" is not the cost of sales.
_RUNS_ON = re.compile(r"\b(?:of|in|on|to|for|from|by|with|which|includ\w+)$", re.IGNORECASE)
_TOTAL = re.compile(r"(?:sub-?|grand )?totals?|", re.IGNORECASE)
_GLUED_MARK = re.compile(r"(?<=[a-z]{3})[1-9](?= \(|$)")
_LINE_NUMBER = re.compile(r"^[0-9]{1,3}(?:[.)]| [-=]) (?=[^\W\d])")
_NAMED_THING = re.compile(rf"(?:{NAMED_THINGS})(?: name)?|name", re.IGNORECASE)
_ROW_NOUNS = r"category|region|branch|shop|store|order|invoice|transaction|payment|product|ticket"
_MOST_CHARACTERS = 120


def name_entries(series: Series, *, qualified: bool) -> dict[Entry, Phrase]:
    """Entries that cannot be told from another get no name.

    `qualified` asks that a line of a statement be named with the series' own name too.
    """
    if series.turned:
        return _name_columns(series.entries)
    if series.members:
        return _name_members(series)
    names = _name_lines(series.entries)
    if not qualified or not series.head.text:
        return names
    measure = _measure_phrase(series.head, whole_numbers=False)
    return {entry: _of(measure, name.text) for entry, name in names.items()}


def measure_of(series: Series) -> Phrase:
    """What is measured of each member of a series, to follow "the"."""
    if GENERIC.fullmatch(series.head.text):
        return Phrase(series.head.text.lower() or "figure", _verb(series.head.text))
    return _measure_phrase(series.head, whole_numbers=series.has_whole_numbers)


def figures_of(series: Series) -> str:
    """All the figures of a column, to follow "the": "unit price figures"."""
    measure = measure_of(series).text
    if measure.endswith(("figure", "amount", "value", "price")):
        return f"{measure}s"
    if measure.startswith("number of "):
        return f"numbers {measure.removeprefix('number ')}"
    return f"{measure} figures"


def category_name(head: Head) -> str:
    """What a column of categories is, to follow "whose"; "" if its heading is no plain noun."""
    is_noun = _SIMPLE.fullmatch(head.text) and not re.match(r"(?i)(?:is|has|was) ", head.text)
    if not is_noun or _NOT_PLAIN.search(head.text):
        return ""
    return head.text.lower() if head.text == head.text.capitalize() else head.text


def _measure_phrase(head: Head, *, whole_numbers: bool) -> Phrase:
    """What a column measures: "net generation", "number of orders", "wind figure"."""
    text = head.text if head.renamed else _in_sentence(head.text)
    bare = re.sub(r" \([^()]*\)$", "", text)
    found = _MEASURE_PHRASE.fullmatch(bare)
    # In "the sum of the total", the column's name would read as more arithmetic.
    if bare in ("total", "average", "mean", "median", "change", "ratio", "count"):
        return Phrase(f'"{head.text}" figure')
    if found and not _NOT_PLAIN.search(bare):
        return Phrase(text, _verb(found["noun"]))
    last = bare.rpartition(" ")[2]
    if re.match(r"number of ", text):
        return Phrase(text)
    is_count = COUNTED.fullmatch(last) and _verb(last) == "were" and not level_nature(text)
    if is_count and whole_numbers and _SIMPLE.fullmatch(text):
        return Phrase(text if text.startswith("total ") else f"number of {text}", _count_verb(text))
    if head.renamed:
        return Phrase(text, _verb(last))
    if _SIMPLE.fullmatch(text) and len(text) > 2 and not _NOT_PLAIN.search(text):
        return Phrase(f"{head.text} figure")
    return Phrase(f'"{head.text}" figure')


def row_nouns(labels: list[Column]) -> tuple[str, str]:
    """What one row of a list is, and what several are."""
    noun = re.sub(r"(?i) (?:name|id|code|no\.?|number)$", "", labels[0].head.text).lower()
    is_english = _NAMED_THING.fullmatch(noun) and noun != "name"
    is_english = is_english or re.fullmatch(rf"(?:\w+ )?(?:{_ROW_NOUNS})", noun)
    if len(labels) > 1 or not is_english:
        return "row", "rows"
    if noun.endswith("y"):
        return noun, f"{noun[:-1]}ies"
    return noun, noun + ("es" if noun.endswith("ch") else "s")


def _count_verb(text: str) -> str:
    return "were" if text.startswith("total ") else "was"


def _verb(noun: str) -> str:
    return "were" if re.search(r"[^su]s$|men$", noun.lower()) else "was"


def _in_sentence(heading: str) -> str:
    """A heading without the capitals that it has only as a heading. Short ones may be acronyms."""
    heading, bracket, unit = heading.partition(" (")
    if not _MEASURE_PHRASE.fullmatch(heading) and not COUNTED.search(heading):
        return heading + bracket + unit
    words = heading.split()
    is_title = all(word[0].isupper() for word in words)
    lowered = [
        word.lower() if (word.istitle() and (is_title or not at)) or _is_shouted(word) else word
        for at, word in enumerate(words)
    ]
    return " ".join(lowered) + bracket + unit


def _is_shouted(word: str) -> bool:
    return word.isupper() and len(word) > 4 and word != "EBITDA"


def _of(measure: Phrase, label: str) -> Phrase:
    return Phrase(f"the {measure.text} for {label}", measure.was)


def _alone(names: dict[Entry, str]) -> dict[Entry, str]:
    """Those of the names that are usable, and that no other entry has."""
    counts = Counter(name.casefold() for name in names.values())
    return {
        entry: name
        for entry, name in names.items()
        if counts[name.casefold()] == 1 and _is_quotable(name)
    }


def _is_quotable(text: str) -> bool:
    is_plain = text.isprintable() and not re.search(r'["?]', text)
    return is_plain and 0 < len(text) <= _MOST_CHARACTERS


def _name_columns(entries: list[Entry]) -> dict[Entry, Phrase]:
    names: dict[Entry, Phrase] = {}
    for entry in _alone({entry: entry.head.text for entry in entries}):
        phrase = _measure_phrase(entry.head, whole_numbers=entry.has_whole_numbers)
        # "Revenue rose" needs no article, but "the price rose" does.
        bare = _MONEY_PHRASE.fullmatch(phrase.text) and "budget" not in phrase.text
        is_bare = bare or phrase.text in ("precipitation", "rainfall")
        names[entry] = phrase if is_bare else Phrase(f"the {phrase.text}", phrase.was)
    return names


def _name_members(series: Series) -> dict[Entry, Phrase]:
    measure, labels = measure_of(series), series.labels
    owns = len(labels) == 1 and _NAMED_THING.fullmatch(labels[0].head.text) is not None
    owns = owns and not re.search(r'^number of|figure$|"', measure.text)
    names: dict[Entry, Phrase] = {}
    for entry in _alone({entry: " ".join(entry.head.labels) for entry in series.entries}):
        if not all(entry.head.labels):
            continue
        pairs = zip(labels, entry.head.labels, strict=True)
        first, *others = [_member(column, label) for column, label in pairs]
        if _TOTAL.fullmatch(entry.head.text):
            names[entry] = _of(measure, f'"{entry.head.text}"')
        elif owns and first[0].isupper() and not first.endswith(("s", ".")):
            names[entry] = Phrase(f"{first}'s {measure.text}", measure.was)
        elif owns:
            names[entry] = Phrase(f"the {measure.text} of {first}", measure.was)
        else:
            names[entry] = _of(measure, f"{first} ({', '.join(others)})" if others else first)
    return names


def _member(column: Column, label: str) -> str:
    """One row of a list: Norway, "Bosnia and Herzegovina", order 10001 or age 12."""
    if re.fullmatch(r"[0-9][0-9+.–-]*", label) and column.role != "period":
        noun = re.sub(r"(?i)(?<=\w) (?:id|no\.?|number)$", "", column.head.text) or "row"
        is_capitalised = noun.istitle() or noun == noun.capitalize()
        return f"{noun.lower() if is_capitalised else noun} {label}"
    is_plain = _SIMPLE.fullmatch(label) and not _NOT_PLAIN.search(label)
    return label if is_plain and not label.islower() else f'"{label}"'


def _name_lines(entries: list[Entry]) -> dict[Entry, Phrase]:
    """The lines of a statement, with their sections where a label alone could mislead."""
    labels, sections = _labels(entries), _sections(entries)
    alike = Counter(label.casefold() for label in labels.values())
    together = Counter((sections[e].casefold(), label.casefold()) for e, label in labels.items())
    everything = "\n".join(alike)
    names: dict[Entry, Phrase] = {}
    for entry, label in labels.items():
        section, key = sections[entry], label.casefold()
        under = f' under "{section}"' if section and together[section.casefold(), key] == 1 else ""
        is_unique = alike[key] == 1
        if _TOTAL.fullmatch(label):
            if name := _total_name(entry, label, under, sections, is_unique=is_unique):
                names[entry] = Phrase(name)
        elif (is_unique or under) and _is_quotable(label):
            needs_section = not is_unique or _VAGUE.fullmatch(label) or _RUNS_ON.search(section)
            # Quotes show where a label ends that is also part of another.
            may_be_plain = not needs_section and _MONEY_PHRASE.fullmatch(label)
            is_plain = may_be_plain and (len(alike) > 1_000 or everything.count(key) == 1)
            phrase = _line_phrase(label) if is_plain else Phrase(f'"{label}"')
            names[entry] = Phrase(phrase.text + under, phrase.was) if needs_section else phrase
    return names


def _total_name(
    entry: Entry, label: str, under: str, sections: dict[Entry, str], *, is_unique: bool
) -> str:
    """The name of a row that is called "Total" or nothing, or "" if it can have none."""
    covered = entry.addends.copy()
    for addend in covered:
        covered += addend.addends
    if under and covered:
        neighbours = {other for other, section in sections.items() if section == sections[entry]}
        if set(covered) == neighbours - {entry}:
            return f'the "{label}" line{under}' if label else f"the subtotal{under}"
    if not is_unique:
        return ""
    if label:
        return f'the "{label}" line'
    return "the overall total" if len(covered) == len(sections) - 1 else ""


def _line_phrase(label: str) -> Phrase:
    """A label that ends in a noun of money reads as English without quotes."""
    found = _MONEY_PHRASE.fullmatch(label)
    if not found or _NOT_PLAIN.search(label):
        return Phrase(f'"{label}"')
    if _COMMON.match(label) and label[1:].islower():
        label = label.lower()
    # Any other capital may be a name's or only the line's, and quotes suit both.
    return Phrase(label, _verb(found["noun"])) if label.islower() else Phrase(f'"{label}"')


def _labels(entries: list[Entry]) -> dict[Entry, str]:
    """Without line numbers, and without footnote marks that lost their superscript: "Orders1"."""
    labels = {entry: _LINE_NUMBER.sub("", ", ".join(entry.head.labels)) for entry in entries}
    marks = [mark for label in labels.values() for mark in _GLUED_MARK.findall(label)]
    marks = list(dict.fromkeys(marks))
    bare = {entry: _GLUED_MARK.sub("", label) for entry, label in labels.items()}

    def distinct(texts: dict[Entry, str]) -> int:
        return len({(e.head.section and e.head.section.text, text) for e, text in texts.items()})

    counts_up = marks == list("123456789"[: len(marks)])
    return bare if counts_up and distinct(bare) == distinct(labels) else labels


def _sections(entries: list[Entry]) -> dict[Entry, str]:
    """Each row's section, which ends at the next heading or with a row that is called its total."""
    sections: dict[Entry, str] = {}
    closed: set[str] = set()
    for entry in entries:
        head = entry.head.section
        sections[entry] = ""
        if head is None:
            continue
        if head.place not in closed and _is_quotable(head.text):
            sections[entry] = head.text
        if entry.head.text.casefold().startswith("total"):
            closed.add(head.place)
    return sections
