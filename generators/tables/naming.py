"""What a claim calls a row, such that it can mean no other."""

import re
from collections import Counter

from ..domain import Phrase
from .series import Entry

#: Nouns that name an amount of money. A label that ends in one reads as English without quotes.
MONEY = (
    r"revenues?|sales|turnover|income|earnings|profits?|loss(?:es)?|costs?|expenses?|expenditures?|spending|charges?"
    r"|fees?|tax(?:es)?|assets?|liabilit(?:y|ies)|equity|debts?|debtors|creditors|borrowings?|loans?|deposits?|cash"
    r"|flows?|receivables?|payables?|inventor(?:y|ies)|investments?|capital|reserves?|dividends?|interest|goodwill"
    r"|depreciation|amorti[sz]ation|compensation|salar(?:y|ies)|wages|benefits?|provisions?|payments?|proceeds|budget"
    r"|purchases|gains?|ebit(?:da)?|capex"
)
_PREPOSITION = r" (?:of|for|from|per|on|before|after) "
_PLAIN = re.compile(
    rf"(?:[\w-]+ ){{0,4}}?(?P<noun>{MONEY})(?:{_PREPOSITION}[\w-]+(?: [\w-]+){{0,2}})?",
    re.IGNORECASE,
)
_NOT_PLAIN = re.compile(
    r"\b(?:and|or|less|plus|add|at|in|to|by|includes?|including|of which)\b", re.IGNORECASE
)
_COMMON = re.compile(
    rf"(?:{MONEY}|total|net|gross|other|operating|(?:non|pre)-\w+|\w{{3,}}(?:ed|ing)|current|trade|accounts|basic|free)\b",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"others?|basic|diluted|(?:non-?)?current|net|gross", re.IGNORECASE)
# Under "Includes stock-based compensation of:", a row called "Cost of sales" is not the cost of sales.
_RUNS_ON = re.compile(r"\b(?:of|in|on|to|for|from|by|with|which|includ\w+)$", re.IGNORECASE)
_TOTAL = re.compile(r"(?:sub-?|grand )?totals?|", re.IGNORECASE)
_GLUED_MARK = re.compile(r"(?<=[a-z]{3})[1-9](?= \(|$)")
_MOST_CHARACTERS = 120


def name_entries(entries: list[Entry]) -> dict[Entry, Phrase]:
    """Rows that cannot be told from another get no name."""
    labels = _labels(entries)
    sections = _sections(entries)
    alike = Counter(label.casefold() for label in labels.values())
    together = Counter(
        (sections[entry].casefold(), label.casefold()) for entry, label in labels.items()
    )
    names: dict[Entry, Phrase] = {}
    for entry, label in labels.items():
        section, key = sections[entry], label.casefold()
        under = f' under "{section}"' if section and together[section.casefold(), key] == 1 else ""
        if _TOTAL.fullmatch(label):
            covered = {other for other in entries if entry in other.within}
            if under and covered == {other for other in entries if sections[other] == section} - {
                entry
            }:
                names[entry] = Phrase(
                    f'the "{label}" line{under}' if label else f"the subtotal{under}"
                )
            elif label and alike[key] == 1:
                names[entry] = Phrase(f'the "{label}" line')
            elif not label and len(covered) == len(entries) - 1 and alike[key] == 1:
                names[entry] = Phrase("the overall total")
        elif (
            (alike[key] == 1 or under)
            and len(label) <= _MOST_CHARACTERS
            and not re.search(r'["?]', label)
        ):
            inside = any(key in other for other in alike if other != key)
            needs_section = alike[key] > 1 or bool(
                _VAGUE.fullmatch(label) or _RUNS_ON.search(section)
            )
            name = phrase_for(label, quoted=inside or needs_section)
            names[entry] = Phrase(name.text + under * needs_section, name.was)
    return names


def phrase_for(label: str, *, quoted: bool = False) -> Phrase:
    plain = _PLAIN.fullmatch(label)
    if quoted or not plain or _NOT_PLAIN.search(label):
        return Phrase(f'"{label}"')
    if _COMMON.match(label) and label[1:].islower():
        label = label.lower()
    elif not label.islower():
        # Its capital may be a name's or only the line's, and quotes suit both.
        return Phrase(f'"{label}"')
    return Phrase(label, "were" if re.search(r"[^s]s$", plain["noun"].lower()) else "was")


def _labels(entries: list[Entry]) -> dict[Entry, str]:
    """Without the footnote numbers that lost their superscript: "Order intake1", "Operating costs2"."""
    labels = {entry: entry.head.text for entry in entries}
    marks = list(
        dict.fromkeys(mark for label in labels.values() for mark in _GLUED_MARK.findall(label))
    )
    bare = {entry: _GLUED_MARK.sub("", label) for entry, label in labels.items()}

    def distinct(texts: dict[Entry, str]) -> int:
        return len(
            {
                (entry.head.section and entry.head.section.text, text)
                for entry, text in texts.items()
            }
        )

    return (
        bare
        if marks == list("123456789"[: len(marks)]) and distinct(bare) == distinct(labels)
        else labels
    )


def _sections(entries: list[Entry]) -> dict[Entry, str]:
    """Each row's section, which ends at the next heading or with a row that is called its total."""
    sections: dict[Entry, str] = {}
    closed: set[str] = set()
    for entry in entries:
        head = entry.head.section
        usable = head and head.place not in closed and len(head.text) <= _MOST_CHARACTERS
        sections[entry] = head.text if head and usable else ""
        if head and entry.head.text.casefold().startswith("total"):
            closed.add(head.place)
    return sections
