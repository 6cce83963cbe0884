"""A catalog's families as they work on tables: what they may say there, and what more they can."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from random import Random
from typing import Any

from ...source.trajectory import Evidence
from ..chance import between, pick, some
from ..claim import begin, unit_words
from ..family import Draft, Draw, Family, Make, Unfit
from ..page import each_at, mark, phrase_for, quote
from ..quantity import PRINTED_SCALES, grouped
from ..scenes.sheet import Addends, Change, Figure, Line, Pair, Spot, Threshold
from .means import FEWEST_AVERAGED, mean_beside_addends, mean_beside_change, mean_beside_count
from .measure_names import UNNAMED
from .sheets import NOBODY, TOPICS, Subset, TableSheet
from .subsets import count_subset, look_up_in_subset, mean_of_subset, sum_subset

MAX_CLAIM_CHARACTERS = 320
_WORDING_TRIES = 6
_MOST_PERCENT_OF_A_LOSS = 400
_WIDEST_GAP = 20
# Wordings that suit a name such as "revenue", but not "the wind figure" or "the number of orders".
_CLUMSY = re.compile(
    r"\b(?:figure|amount|value)s? (?:\w+ ){0,2}?(?:for|of) the "
    r"(?!year|period|\S+ (?:months|period))"
    r"|\b(?:had|saw|with) the [^?;]+ of (?:more|less|about|around|roughly|approximately|[-$€£0-9])"
    r"|\bfor the figure\b|\baccount for \S+(?: \S+){0,3} of the\b|\bthe the\b"
    r"|\bthe (?:amount|value|figures?) (?:of|for) [^?;]*'s |^[^:?]+, [^:?]+: (?:up|down) ",
    re.IGNORECASE,
)
_ONLY_OF_AMOUNTS = re.compile(r"\bamounts? (?:of|for|given|shown)\b|\btotalled\b", re.IGNORECASE)
_ONE_OF_MANY = re.compile(r"\b(?:had|were|of|than|over|shows) 1 (?!(?:m|b|tr)illion|thousand)")
_THOUSANDS_OF_THOUSANDS = re.compile(r"[0-9],[0-9]{3}(?:\.[0-9]+)? thousand")
# The last choice is for letters that are spelled out: "an NPS".
_VOWEL_SOUND = re.compile(
    r'"?(?!uni|us[ae]|uti|eu)(?:[aeiou]|hour|[fhlmnrsx][^aeiouy\W]{0,3}\b)', re.IGNORECASE
)
_UNCOUNTABLE = re.compile(
    r"\b(?:use|usage|spending|generation|production|consumption|rainfall|precipitation|authority"
    r"|(?:un)?employment|cash|equity|km|revenue)(?: per .*)?$"
)
_SOME_DAYS = r"(?:how many |exactly )?(?:\w+ )?(?:of the )?days?"
_DECIMAL = re.compile(r"\.([0-9]*0)(?![0-9]|%| per ?cent)")
_ADDING = ("change_of_sum", "share_of_sum", "rescaled_sum")
_REPEATING_A_MEASURE = ("denied_sum", "denied_share", "amount_and_share")
_RESCALING = ("rescaled_sum", "hedged_figure")
_DIVIDING = ("ratio", "percent_less")
_ON_SUBSETS: dict[str, Make] = {"count": count_subset, "sum": sum_subset, "average": mean_of_subset}
_MEANS: dict[type, Make] = {
    Addends: mean_beside_addends,
    Change: mean_beside_change,
    Threshold: mean_beside_count,
}

#: Raises Unfit for a claim that must not be used.
Vet = Callable[[Draft, Draw], None]


def on_tables(family: Family, vet: Vet) -> Family:
    """The family with only its claims on a sheet's topics, each checked for sense."""
    claims = {topic: make for topic, make in family.claims.items() if topic in TOPICS}
    if family.name == "count" and Threshold in claims:
        claims[Threshold] = partial(_count, claims[Threshold])
    if family.name == "average":
        claims |= {topic: make for topic, make in _MEANS.items() if topic in claims}
    if family.name in _ON_SUBSETS:
        claims[Subset] = _ON_SUBSETS[family.name]
    if family.name == "entity_field" and Figure in claims:
        claims[Subset] = partial(look_up_in_subset, claims[Figure])
    if family.name in _BESIDE_A_COUNT:
        kind, narrow = _BESIDE_A_COUNT[family.name]
        if kind in claims:
            claims[Threshold] = partial(_beside_count, claims[kind], narrow, claims.get(Threshold))
    return replace(family, claims={t: partial(_sensible, make, vet) for t, make in claims.items()})


def _sensible(make: Make, vet: Vet, topic: Any, draw: Draw) -> Draft:
    sheet: TableSheet = topic.scene
    for _ in range(_WORDING_TRIES):
        draft = make(topic, draw)
        if _reads_well(draft, sheet) and _means_something(draft, sheet):
            _polish(draft, sheet)
            vet(draft, draw)
            return draft
    raise Unfit


def _cited(draft: Draft, sheet: TableSheet) -> list[tuple[Line, str]]:
    """The line and the plain figure of each cell that a claim rests on."""
    starts = {span.start for span in draft.evidence if span.field == "grounding"}
    return [
        (line, cell.text)
        for line in sheet.lines
        for (cell,) in line.cells
        if cell.end and cell.start in starts
    ]


def _reads_well(draft: Draft, sheet: TableSheet) -> bool:
    claim = draft.claim
    if NOBODY in claim or len(claim) > MAX_CLAIM_CHARACTERS or _CLUMSY.search(claim):
        return False
    if sheet.measure and sheet.measure.counted and _ONE_OF_MANY.search(claim):
        return False
    if sheet.measure and draft.relation in _REPEATING_A_MEASURE:
        return False
    if "_counted." in draft.wording and sheet.unit.symbol + sheet.unit.noun:
        return False
    if sheet.unit.scale == 1 and _THOUSANDS_OF_THOUSANDS.search(claim):
        return False
    if not sheet.is_amount and _ONLY_OF_AMOUNTS.search(claim):
        return False
    if draft.relation.endswith("bound") and _DECIMAL.search(claim):
        return False
    if draft.relation in ("mean", *_DIVIDING):
        return True
    # A sheet has one precision, but nobody writes 76.00 for a cell that says 76.
    places = [len(text.partition(".")[2]) for _, text in _cited(draft, sheet)]
    return not places or all(len(padded) <= max(places) for padded in _DECIMAL.findall(claim))


def _means_something(draft: Draft, sheet: TableSheet) -> bool:
    """A topic is fit for its tool's claim, but a deferred twin may do other arithmetic on it."""
    if any(span.start == span.end for span in draft.evidence):
        return False
    if draft.wording.startswith("average_items") and len(_cited(draft, sheet)) < FEWEST_AVERAGED:
        return False
    if draft.relation in ("highest", "lowest"):
        return sheet.complete
    if draft.relation in _DIVIDING:
        return sheet.proportional
    if draft.relation == "gap":
        return _is_a_telling_gap(draft, sheet)
    if draft.relation == "base_not_positive":
        return _is_a_likely_slip(draft, sheet)
    if draft.relation in _RESCALING and not sheet.rescalable:
        return False
    if draft.relation in _ADDING:
        lines = [line for line, _ in _cited(draft, sheet) if line.kind == "item"]
        return len(set(lines)) < 2 or sheet.can_add(lines)
    return True


def _is_a_telling_gap(draft: Draft, sheet: TableSheet) -> bool:
    """People give an item as a share of GDP or of a vast total, but do not subtract it."""
    cited = _cited(draft, sheet)
    if sheet.measure and all(line.kind == "item" for line, _ in cited):
        return True
    sizes = [abs(Decimal(text)) for _, text in cited]
    return max(sizes) <= _WIDEST_GAP * min(sizes)


def _is_a_likely_slip(draft: Draft, sheet: TableSheet) -> bool:
    """People state a modest change from a loss in a statement, but no share of one."""
    is_change = draft.wording.startswith("change_")
    is_statement = sheet.measure is None and all(nature.adds for nature in sheet.natures.values())
    return is_change and is_statement and abs(Decimal(draft.claimed)) <= _MOST_PERCENT_OF_A_LOSS


def _polish(draft: Draft, sheet: TableSheet) -> None:
    """Two things that wordings do not know of. Neither moves any text."""
    if sheet.period_noun == "day":
        days = "|".join(re.escape(period.name) for period in sheet.periods)
        before_day = re.compile(rf"(?<!change )\b[Ii](?=n (?:{days}|{_SOME_DAYS})\b)")
        draft.claim = before_day.sub(lambda i: "O" if i[0] == "I" else "o", draft.claim)
    for at, span in enumerate(draft.evidence):
        if span.field == "claim" and draft.claim[span.end : span.end + 1] == "%":
            draft.evidence[at] = Evidence(span.argument, "claim", span.start, span.end + 1)


def _count(count_lines: Make, threshold: Threshold, draw: Draw) -> Draft:
    """As in "Four countries had a population above 5,000,000"."""
    sheet, spots = threshold.scene, threshold.spots
    assert isinstance(sheet, TableSheet)
    if threshold.over == "items" and not sheet.row_nouns:
        return count_lines(threshold, draw)
    mask = [(spot.fact.units > threshold.limit) == threshold.above for spot in spots]
    value = sum(mask)
    if not draw.truth:
        # Any other count is as likely as the true one, which was drawn evenly too.
        value = (value + between(draw.rng, 0, len(mask) - 2)) % len(mask) + 1

    if threshold.over == "items" and sheet.row_nouns:
        noun, nouns = map(quote, sheet.row_nouns)
        slots = {"predicate": _predicate(threshold, sheet, draw.rng), "nouns": nouns}
        claim = begin(draw, sheet, "count_listed", slots)
    else:
        noun, nouns = sheet.period_noun, f"{sheet.period_noun}s"
        slots = {"item": spots[0].name, "was": spots[0].was, "periods": nouns}
        claim = begin(draw, sheet, "count_periods", slots | {"limit": _limit(threshold)})
    claim.rise = threshold.above
    claim.count(value, noun, nouns)

    flipped = between(draw.rng, 0, len(mask) - 1)
    return claim.call(
        "masked_aggregate_v1",
        arguments={"operation": "count", "include": mask, "claimed": claim.claimed},
        evidence=each_at("include", [spot.fact for spot in spots]),
        slip={"include": [on != (at == flipped) for at, on in enumerate(mask)]},
    )


def _limit(threshold: Threshold) -> str:
    unit = threshold.scene.unit
    digits = grouped(threshold.limit, unit.places)
    if unit.places:
        digits = digits.rstrip("0").rstrip(".")
    return mark("filter", unit.symbol + digits + PRINTED_SCALES[unit.scale]) + unit_words(unit.noun)


def _predicate(threshold: Threshold, sheet: TableSheet, rng: Random) -> str:
    """What the counted rows did: "had a population above 5,000,000 in 2020"."""
    measure, limit = sheet.measure or UNNAMED, _limit(threshold)
    when = sheet.when(rng, threshold.spots[0].period)
    marked = phrase_for if measure.headed else quote
    if measure is UNNAMED:
        predicate = f"came in {'above' if threshold.above else 'below'} {limit}"
    elif measure.counted and not sheet.unit.symbol + sheet.unit.noun:
        side = pick(rng, ("more than", "over")) if threshold.above else "fewer than"
        predicate = f"had {side} {limit} {marked(measure.counted)}"
    else:
        article = "an " if _VOWEL_SOUND.match(measure.text) else "a "
        if measure.was == "were" or _UNCOUNTABLE.search(measure.text):
            article = ""
        sides = ("above", "of more than", "over") if threshold.above else ("below", "of less than")
        predicate = f"had {article}{marked(measure.text)} {pick(rng, sides)} {limit}"
    return f"{predicate} {when}".rstrip()


def _beside_count(
    make: Make,
    narrow: Callable[[Threshold, Random], object | None],
    own: Make | None,
    threshold: Threshold,
    draw: Draw,
) -> Draft:
    """A twin for a count, on a few of its figures. A count is all that some numbers are fit for."""
    topic = narrow(threshold, draw.rng)
    if topic is not None:
        return make(topic, draw)
    if own is None:
        raise Unfit
    return own(threshold, draw)


def _some_spots(threshold: Threshold, rng: Random, count: int) -> list[Spot]:
    spots = [spot for spot in threshold.spots if spot.fact.units]
    if len(spots) < count:
        raise Unfit
    return sorted(some(rng, spots, count), key=lambda spot: spot.period)


def _one_figure(threshold: Threshold, rng: Random) -> Figure:
    return Figure(threshold.scene, *_some_spots(threshold, rng, 1))


def _two_items(threshold: Threshold, rng: Random) -> Pair | None:
    if threshold.over == "periods":
        return None
    smaller, larger = sorted(_some_spots(threshold, rng, 2), key=lambda spot: spot.fact.units)
    if not 0 < smaller.fact.units < larger.fact.units:
        raise Unfit
    return Pair(threshold.scene, larger, smaller)


#: By reason to defer: the topic of one of its own claims, and how to find one among those counted.
_BESIDE_A_COUNT: dict[str, tuple[type, Callable[[Threshold, Random], object | None]]] = {
    "entity_field": (Figure, _one_figure),
    "other_relation": (Pair, _two_items),
}
