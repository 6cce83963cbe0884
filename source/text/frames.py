"""Reading a claim whose names, periods and values are already known, from the words that are left.

An *outline* is such a claim in lower case, with a capital in place of each known part:

    N a name    P a period    Q a quote of the grounding    X a name that the grounding lacks
    V the value    F a filter's value    I the item singled out    W a second clause's value

"Wages were 5% more than rent in 2019" is "N were V more than N in P". Many claims share an outline,
so every reading here is cached.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from .calls.findings import Contradicted, Unread
from .lexicon import (
    DIRECTION,
    FALLS,
    GRAMMAR,
    JOINING,
    NEUTRAL,
    QUALIFIERS,
    RELATIONS,
    RISES,
    any_of,
)

_WORD = re.compile(r"[A-Z]|[a-z]+(?:n't)?|[0-9]+|[^\w\s.,;:?()/'\"-]|\w")
_ALWAYS = JOINING | NEUTRAL | QUALIFIERS["about"] | RELATIONS["frame_idle"]
_BOUNDS = frozenset[str]().union(
    *(QUALIFIERS[name] for name in ("at_least", "at_most", "above", "below"))
)
# The checks of a value and of a filter read these words for themselves.
_BOUND = re.compile(rf"\b{any_of(_BOUNDS)} (?=[VF])")
_UP = RISES | RELATIONS["largest"] | DIRECTION["comparatives"] - FALLS | RELATIONS["frame_up"]
_DOWN = FALLS | RELATIONS["smallest"] | RELATIONS["frame_down"]

_DENYING = GRAMMAR["denials"] | RELATIONS["missing"] | RELATIONS["frame_void"]

_SHARE = r"(?:percent(?:age)?|per cent|%|share|proportion|portion|slice|multiple|ratio)"
_FIGURE = r"(?:(?:the|its) (?:figure|amount) (?:for|of) |that of |it did for |for |the total of )?"
# In each of these the group is the name that the others are measured against. The first one counts.
_WHOLE = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:dividing\b.*|divided) by (N)",
        rf"\bas an? {_SHARE} (?:of|to) {_FIGURE}(N)",
        rf"\b(?:out of|within|among|towards|relative to|looking at|breakdown of|times) "
        rf"{_FIGURE}(N)",
        rf"(?:V|V {_SHARE}|\b(?:what|big a) {_SHARE}|\bhow much) of {_FIGURE}(N)",
        rf"^of {_FIGURE}(N)|\bof {_FIGURE}(N) attributable\b",
        rf"N.* (?:in|to|over|against) {_FIGURE}(N)",
    )
]
_BASE = [
    re.compile(pattern)
    for pattern in (
        r"(N)[^N]* would have to be\b|\bfor (N) to match\b|(N) is taken from\b",
        r"\b(?:compared? (?:with|to)|relative to|set (?:beside|against)|taking|subtracting) (N)",
        r"\b(?:than|minus|above|below|over|behind|(?:ahead|short|side|excess) of|exceed\w*|trail\w*"
        rf"|surpass\w*|outstripp?\w*|top\w*) (?:the (?:average|mean) of )?{_FIGURE}(N)(?! over )",
        r"\b(?:between|apart \w+|^of) (?:the average of )?N[^N]* and (?:the average of )?(N)",
        r"N and (N) differ\b|\bseparates N from (N)",
    )
]
_EARLIER = re.compile(
    r"\b(?:from|since|than(?: what it reported)?(?: in| for)?|(?:compared|relative) (?:to|with)"
    r"|versus|vs|against|taking|^with|P with|P over|of the(?= P figure\?)) (?:the )?([PX])"
)
_WEIGHTS = re.compile(r"\b(?:by|in proportion to) (N)|(N) as (?:the )?weights\b")
_DENIAL = re.compile(
    r"(?<!that )(?<!which )(?<!who )\b(?:is|was|were|are|did|does|do)(?: not|n't) \w+"
    r"|\b(?:false|untrue) that\b"
)
_RANGE = re.compile(r"P (?:to|through|up to and including|and ending with) P|\bbetween P and P")
_SECOND_CLAUSE = re.compile(r"V[^W]*?(, (?:and|while|with|including|of which)\b|;)(?=.*W)")
_CAUSE = re.compile(rf"V.*(, (?:driven )?{any_of(RELATIONS['frame_mainly'])})\b")
_ENDS_AT_LEVEL = re.compile(r"V(?: to|, reaching| from P to P, to) W")
_LEVEL_IN_PERIOD = re.compile(r"[^PV]*(?:P[^PV]*W(?: Q)?|W(?: Q)? (?:in|on|for) P), ")
_AMOUNT_OF_FIRST = re.compile(r"[^NVW]*N[^NV]*W")
_NOT = re.compile(r"^it is not (?:true|the case) that |(?<=\w )not ")
_FILTER = re.compile(rf"(N) (?:(?:{any_of(_BOUNDS)}|exactly) )?F (N)")


class Frame(NamedTuple):
    """The words of one kind of claim, as lists under `[relations]` in `lexicon.toml`."""

    #: What such a claim is, as a message says it: "a sum".
    name: str
    #: It may use the words of these lists.
    says: tuple[str, ...]
    #: It must use a word of each of these.
    needs: tuple[str, ...] = ()
    #: It may deny, and the check of its label reads whether it does.
    may_deny: bool = False


@lru_cache(maxsize=16_384)
def account_for(outline: str, frame: Frame) -> None:
    """Raise Contradicted for a denial, and Unread for any word that is not of this frame."""
    words = _WORD.findall(_BOUND.sub("", outline).replace("per cent", "percent"))
    lists = [_words_of(name) for name in (*frame.says, *frame.needs)]
    known = _ALWAYS.union(*lists)
    if "?" in outline or "if " in outline:
        known |= GRAMMAR["asking"]
    left = [word for word in words if word not in known and word not in "NPQXVFIW"]
    denials = [word for word in left if word in GRAMMAR["denials"] or word.endswith("n't")]
    if denials and not _is_superlative(outline, denials):
        raise Contradicted(f"the claim denies what its label rests on: it says {denials[0]!a}")
    # "No, it was not" says one thing twice.
    said = _WORD.findall(outline.replace("? no,", "?"))
    if frame.may_deny and len([word for word in said if word in _DENYING]) > 1:
        raise Contradicted("the claim has one denial more than its label allows for")
    left = [word for word in left if word not in denials]
    if left:
        raise Unread(
            f"nothing accounts for {', '.join(map(ascii, left[:6]))} in {frame.name}. Mark it as a "
            f"name, or if it asserts nothing more add it to {frame.says[0]} in lexicon.toml"
        )
    for name in frame.needs:
        if _words_of(name).isdisjoint(words):
            raise Unread(f"the claim has none of the words of {name} in lexicon.toml")


def _words_of(name: str) -> frozenset[str]:
    if name == "direction":
        return _UP | _DOWN | DIRECTION["changes"] | {"swing", "separates"}
    return RELATIONS[name]


def _is_superlative(outline: str, denials: list[str]) -> bool:
    """As in "no other year was as high"."""
    return denials == ["no"] and re.match(r"no other .* as \w+ .*\bas [NP]", outline) is not None


@lru_cache(maxsize=4096)
def whole_of(outline: str) -> int:
    """Which name, counted from 0, is the whole that the others are a share of."""
    return _name_at(outline, _WHOLE, "is the whole")


@lru_cache(maxsize=256)
def whole_period(outline: str) -> int:
    """Which period, counted from 0, another is a multiple of."""
    found = re.search(r"\b(?:times|to|over)\b[^P]*(P)", outline)
    if not found:
        raise Unread("the wording does not show which period the other is a multiple of")
    return outline.count("P", 0, found.start(1))


@lru_cache(maxsize=4096)
def base_of(outline: str) -> int:
    """Which name the other is set against. "The gap between A and B" is A less B."""
    if re.search(r"N or N\? N$", outline):
        return -1
    return _name_at(outline, _BASE, "the other is compared with")


def _name_at(outline: str, patterns: list[re.Pattern[str]], role: str) -> int:
    # In "the invoice from Oslo" the first words only say what the name is of.
    outline = re.sub(r"(?:the Q (?:in|of|for|from) |Q(?:'s?)? )N|N Q", "N", outline)
    for pattern in patterns:
        if found := pattern.search(outline):
            return outline.count("N", 0, found.start(found.lastindex or 0))
    raise Unread(f"the wording does not show which name {role}; see source/text/frames.py")


@lru_cache(maxsize=8192)
def direction_of(outline: str) -> int:
    """1 if the claim says more or most, -1 if less or least, else 0. An answer decides."""
    question, _, answer = _BOUND.sub("", outline).rpartition("?")
    for part in (answer, question):
        words = set(_WORD.findall(part))
        signs = {sign for sign, said in ((1, _UP), (-1, _DOWN)) if said & words}
        if len(signs) > 1:
            raise Unread("the claim has words of both directions")
        if signs:
            return signs.pop()
    return 0


@lru_cache(maxsize=4096)
def earlier_periods(outline: str) -> tuple[int, ...]:
    """Which periods, counted from 0, a change is said to start from."""
    starts = [found.start(1) for found in _EARLIER.finditer(outline)]
    return tuple(outline.count("P", 0, start) for start in starts if outline[start] == "P")


@lru_cache(maxsize=4096)
def is_range(outline: str) -> bool:
    """Whether two periods stand for all those from one to the other."""
    return _RANGE.search(outline) is not None


@lru_cache(maxsize=4096)
def second_clause(outline: str) -> int:
    """Where the clause that has W begins."""
    found = _SECOND_CLAUSE.search(outline)
    if not found:
        raise Unread("the second clause does not begin with a semicolon or a word such as ', and'")
    return found.start(1)


def cause_clause(outline: str) -> int:
    """Where the clause that gives a main cause begins."""
    found = _CAUSE.search(outline)
    if not found:
        raise Unread("the cause does not begin with a word such as ', mainly'")
    return found.start(1)


def ends_at_level(outline: str) -> bool:
    """Whether W is where a change ends. If not, it is the level in the claim's first period."""
    if _ENDS_AT_LEVEL.search(outline):
        return True
    if not _LEVEL_IN_PERIOD.match(outline):
        raise Unread("the wording does not show of which period the level is")
    return False


def check_amount_of_first(outline: str) -> None:
    """Raise Unread unless W is said of the claim's first name."""
    if not _AMOUNT_OF_FIRST.match(outline):
        raise Unread("the wording does not show of which name the amount is")


def affirmed(outline: str) -> str:
    """What a claim denies. Any further denial stays in it."""
    affirmative, denials = _NOT.subn("", outline, count=1)
    if not denials:
        raise Contradicted("the label rests on a denial, and the claim has none")
    return affirmative


@lru_cache(maxsize=4096)
def filter_names(outline: str) -> tuple[int, ...]:
    """Which names are the verb and the unit of a limit, as in "had more than 20 beds"."""
    found = _FILTER.search(outline)
    return tuple(outline.count("N", 0, found.start(at)) for at in (1, 2)) if found else ()


@lru_cache(maxsize=256)
def weights_of(outline: str) -> int:
    """Which name gives the weights of a weighted mean."""
    return _name_at(outline, [_WEIGHTS], "gives the weights")


def denial_in(outline: str) -> str:
    """The words with which a claim denies, where its names are not known; "" if it does not."""
    found = _DENIAL.search(outline)
    return found[0] if found else ""
