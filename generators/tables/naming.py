"""What a claim calls an item, as a person would and such that it can mean no other."""

import re
from collections import Counter
from collections.abc import Container

from msgspec.structs import replace

from ..domain import Phrase
from .casing import in_sentence, is_plain_english
from .measure_names import MONEY_PHRASE, NOT_PLAIN, SIMPLE, measure_of, name_measure, verb_for
from .member_names import TOTAL, member_name, name_members, needs_quotes
from .series import Entry, Series
from .words import GENERIC, MONEY_NOUNS, level_nature

_COMMON = re.compile(
    rf"(?:{MONEY_NOUNS}|total|net|gross|other|operating|(?:non|pre)-\w+|\w{{3,}}(?:ed|ing)|current"
    r"|trade|accounts|basic|free)\b",
    re.IGNORECASE,
)
# These would need a noun after them.
_ADJECTIVE = re.compile(
    r"^per |^non\w+$|\b(?:private|public|other|net|gross|male|female|\w+(?:ed|al|ive|ly|ic)"
    r"|producing|providing)$",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"others?|basic|diluted|(?:non-?)?current|net|gross", re.IGNORECASE)
# Under "Includes stock-based compensation of:", a row "Cost of sales" is not the cost of sales.
_RUNS_ON = re.compile(r"\b(?:of|in|on|to|for|from|by|with|which|includ\w+)$", re.IGNORECASE)
_GLUED_MARK = re.compile(r"(?<=[a-z]{3})[1-9](?= \(|$)")
_LINE_NUMBER = re.compile(r"^[0-9]{1,3}(?:[.)]| [-=]) (?=[^\W\d])")
_MOST_CHARACTERS = 120


def name_entries(series: Series, titles: list[str], *, qualified: bool) -> dict[Entry, Phrase]:
    """Entries that cannot be told from another get no name. `titles` stand above their table.

    `qualified` asks that a line of a statement be named with the series' own name too.
    """
    if series.turned:
        return _name_columns(series.entries)
    if series.members:
        labels = {entry: " ".join(entry.head.labels) for entry in series.entries}
        entries = [entry for entry in _alone(labels) if all(entry.head.labels)]
        return name_members(series, entries, measure_of(series, titles))
    names = _name_lines(series.entries)
    if not qualified or not series.head.text:
        return names
    measure = name_measure(series.head, whole_numbers=False)
    return {
        entry: member_name(name.text, measure, "for", owns=False) for entry, name in names.items()
    }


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
    headings = {entry: entry.head.text for entry in entries}
    everything = {heading.casefold() for heading in headings.values()}
    return {entry: _name_column(entry, everything) for entry in _alone(headings)}


def _name_column(entry: Entry, headings: set[str]) -> Phrase:
    """No article is due in "revenue rose", as one is in "the price rose"."""
    name = name_measure(entry.head, whole_numbers=entry.has_whole_numbers)
    if " and " in name.text and needs_quotes(entry.head.text, headings):
        return Phrase(f'the "{entry.head.text}" figure')
    is_money = MONEY_PHRASE.fullmatch(name.text) and "budget" not in name.text
    if is_money or name.text in ("precipitation", "rainfall"):
        return name
    return replace(name, text=f"the {name.text}")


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
        if TOTAL.fullmatch(label):
            if name := _total_name(entry, label, under, sections, is_unique=is_unique):
                names[entry] = Phrase(name)
        elif (is_unique or under) and _is_quotable(label):
            needs_section = not is_unique or _VAGUE.fullmatch(label) or _RUNS_ON.search(section)
            # Quotes show where a label ends that is also part of another.
            is_plain = not needs_section and (len(alike) > 1_000 or everything.count(key) == 1)
            phrase = _line_phrase(label, alike) if is_plain else Phrase(f'"{label}"')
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


def _line_phrase(label: str, labels: Container[str]) -> Phrase:
    """A label of common words, or one that ends in a noun of money, reads well without quotes."""
    found = MONEY_PHRASE.fullmatch(label)
    is_joined = re.search(r" (?:and|&) ", label) is not None
    is_unclear = is_joined and needs_quotes(label.removeprefix("Total "), labels)
    if NOT_PLAIN.search(label) or is_unclear:
        return Phrase(f'"{label}"')
    text = label.lower() if _COMMON.match(label) and label[1:].islower() else in_sentence(label)
    # Any other capital may be a name's or only the line's, and quotes suit both.
    if not text.islower() or not (found or (label[1:].islower() and _is_noun_phrase(text))):
        return Phrase(f'"{label}"')
    return Phrase(text, verb_for(text))


def _is_noun_phrase(text: str) -> bool:
    """As "research and development" is, and "granted" or "balance on disposal" may not be."""
    has_clause = re.search(r"\b(?:of|for|from|on|with|as|per|the)\b|ed$|ing$", text)
    is_plain = SIMPLE.fullmatch(text) and is_plain_english(text)
    # A bare "change" or "amount" would read as a word of the claim.
    is_abstract = level_nature(text) or GENERIC.fullmatch(text) or text in ("count", "balance")
    return bool(is_plain) and not (has_clause or is_abstract or _ADJECTIVE.search(text))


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
