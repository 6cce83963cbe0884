"""The `extended` toolset: v1 with a difference and a mean, declared as any author would.

It shares its formulas with the families of v1 that defer the same claims. Its registry and prompts
are frozen files, so no edit here can change a hash that a release pins.
"""

import re
import statistics
from fractions import Fraction
from itertools import compress
from random import Random
from typing import Any

from ...generators import formulas
from ...source import extended_tools
from . import Argument, Claim, Fact, Toolset, Unfit

toolset = Toolset("extended", base="v1", drop=["absolute_difference", "average"])

_PLACES = Argument("places", "How many decimals the claim writes, 0 to 12.")
_RELATIVE = re.compile(
    r"(?:percent(?:age)?|%) (?:of )?(?:change|increase|decrease|growth|decline|difference)"
    r"|growth rate|(?:what|which) percent(?:age)? did"
    r"|as a percent(?:age)?\?|in percent(?:age terms)?\b(?! of)",
    re.IGNORECASE,
)
_AVERAGE = re.compile(r"averag|\bmean\b|\bavg\b|\bper\b|apiece", re.IGNORECASE)


difference_v1 = toolset.tool(
    base=Argument("number", "The earlier figure, or the item that is compared with."),
    value=Argument("number", "The later figure, or the item that is compared."),
    claimed=Argument("change", "The difference in the claim; negative for a fall or a shortfall."),
    decimal_places=_PLACES,
    unit="operands",
    oracle=lambda base, value: sum([value, -base]),
    cue=lambda claim: not _RELATIVE.search(claim),
)(extended_tools.difference_v1)


mean_v1 = toolset.tool(
    values=Argument("numbers", "The values, as plain decimal strings."),
    include=Argument("mask", "For each value, whether it counts, as for a sum."),
    claimed=Argument("number", "The average in the claim."),
    decimal_places=_PLACES,
    unit="operands",
    oracle=lambda values, include: statistics.mean(compress(values, include)),
    cue=lambda claim: bool(_AVERAGE.search(claim)),
)(extended_tools.mean_v1)


def _exact(facts: list[Fact]) -> list[Fraction]:
    return [Fraction(fact.value) for fact in facts]


@toolset.claims(difference_v1, on="change", wordings="change_amount")
@toolset.claims(difference_v1, on="points", wordings="change_points")
@toolset.claims(difference_v1, on="rate", wordings="change_of_rate")
def change(figures: Any, rng: Random) -> Claim:
    """An item's new figure less its old one."""
    old, new = figures.values
    actual, wrong_sign = formulas.difference(old.value, new.value)
    return Claim(actual, base=old, value=new, wrong=[wrong_sign])


@toolset.claims(difference_v1, on="pair", wordings="gap_amount")
def gap(figures: Any, rng: Random) -> Claim:
    """How far the larger of two items lies above the smaller."""
    first, second = figures.values
    actual, _ = formulas.difference(second.value, first.value)
    return Claim(actual, base=second, value=first)


@toolset.claims(
    difference_v1,
    on="pair",
    wordings=[
        "{second} {second_was} {value} [higher|lower] than {first} {when}.",
        "{when}, {second} {second_was} {value} [more|less] than {first}.",
        "How much [higher|lower] {second_was} {second} than {first} {when}? {value}",
        "{when}, {second} came in {value} [above|below] {first}.",
        "Compared with {first}, {second} {second_was} [larger|smaller] by {value} {when}.",
        "How did {second} compare with {first} {when}? {value} [higher|lower]",
        "At {org}, {second} {second_was} {value} [above|below] {first} {when}.",
        "{second} {when} {second_was} [larger|smaller] than {first} by {value}.",
    ],
)
def shortfall(figures: Any, rng: Random) -> Claim:
    """The same gap, said of the smaller item, and so negative."""
    first, second = figures.values
    actual, _ = formulas.difference(first.value, second.value)
    return Claim(actual, base=first, value=second)


@toolset.claims(mean_v1, on="addends", wordings="average")
@toolset.claims(mean_v1, on="rows", wordings="average")
@toolset.claims(mean_v1, on="rate", wordings="average")
def mean(figures: Any, rng: Random) -> Claim:
    """The mean of named figures, or of the rows that meet a condition."""
    values = list(compress(_exact(figures.values), figures.include))
    actual, miscounted = formulas.mean(values)
    return Claim(actual, values=figures.values, include=figures.include, wrong=[miscounted])


@toolset.twins(
    "multi_call",
    on="change",
    wordings=[
        "The sum of {item} and {other} [increased|decreased] by {value} from {old} to {new}.",
        "What was the change in the total of {item} and {other} from {old} to {new}? {value}",
        "{item} and {other} combined [rose|fell] {value} between {old} and {new}.",
        "The change in {item} and {other} together from {old} to {new} was {value}.",
        "By how much did the sum of {item} and {other} [increase|decrease] from {old} to {new}? "
        "{value}",
        "In {new}, {item} and {other} combined were {value} [higher|lower] than in {old}.",
        "{org} saw the total of {item} and {other} [rise|fall] by {value} in {new} "
        "compared with {old}.",
        "How did {item} and {other} combined change between {old} and {new}? [Up|Down] {value}",
    ],
    oracle=lambda firsts, seconds: (firsts[1] - firsts[0]) + (seconds[1] - seconds[0]),
    change=True,
)
def change_of_sum(figures: Any, rng: Random) -> Claim:
    """The change in two items together, which takes sums first."""
    old = figures.values[0].value + figures.others[0].value
    new = figures.values[1].value + figures.others[1].value
    return Claim(new - old, firsts=figures.values, seconds=figures.others)


@toolset.twins(
    "multi_call",
    on="addends",
    wordings=[
        "For {periods}, the average of {item} was {value} [more|less] than the average of {other}.",
        "What is the difference between the average of {item} and the average of {other} "
        "for {periods}? {value}",
        "Across {periods}, {item} averaged {value} [more|less] than {other}.",
        "The mean of {item} for {periods} was [higher|lower] than that of {other} by {value}.",
        "How much [higher|lower] was the average of {item} than the average of {other} "
        "in {periods}? {value}",
        "On average over {periods}, {item} {was} {value} [above|below] {other}.",
        "Averaged over {periods}, {item} {was} [larger|smaller] than {other} by {value}.",
        "What is the mean of {item} minus the mean of {other} for {periods}? {value}",
    ],
    oracle=lambda firsts, seconds: statistics.mean(firsts) - statistics.mean(seconds),
    change=True,
)
def difference_of_means(figures: Any, rng: Random) -> Claim:
    """One item's mean less another's."""
    lead = sum(_exact(figures.values), Fraction(0)) - sum(_exact(figures.others))
    return Claim(
        lead / len(figures.values), firsts=figures.values, seconds=figures.others, wrong=[lead]
    )


@toolset.twins(
    "multi_call",
    on="addends",
    wordings=[
        "The average of {item} for {periods}, weighted by {other}, was {value}.",
        "What is the average of {item} in {periods}, weighted by {other}? {value}",
        "Weighted by {other}, {item} averaged {value} across {periods}.",
        "With {other} as the weights, the mean of {item} for {periods} is {value}.",
        "What was the weighted mean of {item} for {periods}, taking {other} as weights? {value}",
        "Weighted by {other}, the average of {item} for {periods} is {value}.",
        "For {periods}, weighting {item} by {other} gives an average of {value}.",
        "Weighted by {other}, what did {item} average over {periods}? {value}",
    ],
    oracle=lambda values, weights: sum(
        v * (w / sum(weights)) for v, w in zip(values, weights, strict=True)
    ),
)
def weighted_mean(figures: Any, rng: Random) -> Claim:
    """One item's mean, weighted by another's figures."""
    values, weights = _exact(figures.values), _exact(figures.others)
    if min(weights) <= 0:
        raise Unfit
    total = sum(value * weight for value, weight in zip(values, weights, strict=True))
    plain, _ = formulas.mean(values)
    return Claim(total / sum(weights), values=figures.values, weights=figures.others, wrong=[plain])


@toolset.twins(
    "other_relation",
    on="rows",
    wordings=[
        "The median number of {unit} for {rows} was {number}.",
        "What is the median number of {unit} for {rows}? {number}",
        "In the list of {title}, {rows} {verb} a median of {value}.",
        "According to the table, the median number of {unit} for {rows} is {number}.",
        "The median for {rows} was {value}.",
        "{rows} {verb} a median of {value}.",
        "What was the median number of {unit} among {rows}? {number}",
        "Among {rows}, the median was {value}.",
    ],
    oracle=lambda values, include: statistics.median(compress(values, include)),
)
def median(figures: Any, rng: Random) -> Claim:
    """The median of three rows or more."""
    values = sorted(compress(_exact(figures.values), figures.include))
    # The median of two is their mean, which a tool checks.
    if len(values) < 3:
        raise Unfit
    lower = values[(len(values) - 1) // 2]
    upper = values[len(values) // 2]
    middle = (lower + upper) / 2
    return Claim(middle, values=figures.values, include=figures.include)
