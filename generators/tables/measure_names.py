"""What a claim calls the thing that a column measures. A heading's meaning is never guessed."""

import re

from ..domain import Phrase
from .casing import in_sentence, is_common, is_plain_english
from .heads import Head
from .series import Series
from .units import without_unit
from .words import COUNTED, GENERIC, MEASURE_NOUNS, MEMBERS, MONEY_NOUNS, level_nature

_PREPOSITION = r" (?:of|for|from|per|on|before|after) "
_WORD = r"[^\W\d_][\w'’-]*"


def _ending_in(nouns: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?:[\w&-]+ ){{0,4}}?(?:{nouns})(?:{_PREPOSITION}[\w-]+(?: [\w-]+){{0,2}})?",
        re.IGNORECASE,
    )


MONEY_PHRASE = _ending_in(MONEY_NOUNS)
_MEASURE_PHRASE = _ending_in(rf"{MEASURE_NOUNS}|budget authority|lit(?:re|er)s|hours|km|miles")
#: Words that a claim's own could be taken for.
NOT_PLAIN = re.compile(
    r"\b(?:or|less|plus|add|at|in|to|by|includes?|including|of which)\b", re.IGNORECASE
)
SIMPLE = re.compile(rf"{_WORD}\.?(?: (?:{_WORD}\.?|&)){{0,5}}")
# In "the sum of the total", the column's name would read as more arithmetic.
_ARITHMETIC = ("total", "sum", "average", "mean", "median", "change", "ratio", "count")
_YEARS = re.compile(r" [0-9]{2,4}[-–][0-9]{2,4}$")
_PORTIONS = re.compile(r"servings|portions")
_SHARE_OF = re.compile(r"(share|percentage|proportion) (\w+)")
_EXTREME_LAST = re.compile(r"(\w+) (min|max|minimum|maximum|avg)")
_STATISTIC = re.compile(r"(?:percentage|median|average|mean|min|max|minimum|maximum) ")
_SPELLED_OUT = re.compile(r"[A-Za-z][a-z]{3,}")
_BY = re.compile(
    r"(?:(?:table|figure|exhibit) [\w.]+\W+)?(?P<measure>[a-z ]+?),? by (?P<rows>[a-z ]+?)"
    r"(?:[\s:,(]+(?:FY ?)?[0-9][0-9\s/–-]*\)?)?",
    re.IGNORECASE,
)


class MeasureName(Phrase, frozen=True, gc=False):
    """To follow "the": "net generation", "number of orders", "wind figure"."""

    #: What is counted, to follow a number: "orders".
    counted: str = ""
    #: Its heading is a code such as "n", which a claim can only quote.
    cryptic: bool = False
    #: The words are those of a heading, and not of a title or of nothing.
    headed: bool = True

    @property
    def is_noun(self) -> bool:
        """Whether something can be said to have it, as a town has a population."""
        return not self.counted and not self.text.endswith("figure")


#: For figures of which the table does not say what they are.
UNNAMED = MeasureName("figure", headed=False)


def measure_of(series: Series, titles: list[str]) -> MeasureName:
    """What is measured of each member of a series. `titles` are the lines above its table."""
    heading = series.head.text
    if not heading:
        return _from_title(series, titles) or UNNAMED
    if GENERIC.fullmatch(heading):
        return MeasureName(heading.lower(), verb_for(heading))
    return name_measure(series.head, whole_numbers=series.has_whole_numbers)


def name_measure(head: Head, *, whole_numbers: bool) -> MeasureName:
    """What the figures under a heading are."""
    text = head.text if head.renamed else _reordered(in_sentence(head.text))
    bare = re.sub(r" \([^()]*\)$", "", text)
    if bare in _ARITHMETIC:
        return MeasureName(f'"{head.text}" figure', cryptic=True)
    if NOT_PLAIN.search(bare) and not head.renamed:
        return MeasureName(f'"{head.text}" figure')
    if text.startswith("number of "):
        return MeasureName(text, counted=bare.removeprefix("number of ") if bare == text else "")
    if _MEASURE_PHRASE.fullmatch(bare):
        return MeasureName(text, verb_for(bare))
    if whole_numbers and _is_counted(text):
        if text.startswith("total "):
            return MeasureName(text, "were")
        return MeasureName(f"number of {text}", counted=text)
    if head.renamed:
        return MeasureName(text, verb_for(bare))
    if _STATISTIC.match(text) and is_plain_english(text) and SIMPLE.fullmatch(text):
        return MeasureName(text, verb_for(text))
    words = text.replace("& ", "").split()
    if SIMPLE.fullmatch(text) and all(_SPELLED_OUT.match(w) or is_common(w) for w in words):
        return MeasureName(f"{text} figure")
    return MeasureName(f'"{head.text}" figure', cryptic=True)


def verb_for(words: str) -> str:
    """The form of "to be" that agrees with a noun phrase: "cost of sales" takes "was"."""
    head = re.split(_PREPOSITION, words.lower())[0]
    return "were" if re.search(r"[^su]s$|men$", head) else "was"


def _reordered(text: str) -> str:
    """Data sets write "temp max" and "share women"."""
    if found := _EXTREME_LAST.fullmatch(text):
        return f"{found[2]} {found[1]}"
    found = _SHARE_OF.fullmatch(text)
    return f"{found[1]} of {found[2]}" if found and _is_counted(found[2]) else text


def _is_counted(text: str) -> bool:
    """Whether the words name things that are counted, perhaps with their years: "fires 90-99"."""
    things = _YEARS.sub("", text)
    last = things.rpartition(" ")[2]
    is_plural = (COUNTED.fullmatch(last) or _PORTIONS.fullmatch(last)) and verb_for(last) == "were"
    return bool(is_plural and SIMPLE.fullmatch(things)) and not level_nature(things)


def _from_title(series: Series, titles: list[str]) -> MeasureName | None:
    """Under "Visitors by zoo", columns that are headed only by their years hold visitors."""
    texts = [text for title in titles if (text := without_unit(title))]
    # A second line may make them something else, such as a percentage of the whole.
    if len(texts) != 1 or len(series.labels) != 1 or not series.head.stamp:
        return None
    found = _BY.fullmatch(texts[0])
    if not found:
        return None
    # In "Customers by revenue" it is the other way round.
    rows = found["rows"].casefold()
    if not MEMBERS.fullmatch(rows) and rows != series.labels[0].head.text.casefold():
        return None
    words = found["measure"].lower() if found["measure"].isupper() else found["measure"]
    name = name_measure(Head("", words, words), whole_numbers=series.has_whole_numbers)
    if name.text.endswith("figure") or words.lower().startswith("total"):
        return None
    return MeasureName(name.text, name.was, name.counted, headed=False)
