"""The five families of `currency_relation_v1`, and the openings that their deferred twins share."""

from typing import Any

from ...source.trajectory import Evidence
from ..chance import pick
from ..claim import ClaimWriter, begin
from ..family import ClaimKind, Draft, Draw, Need, Unfit
from ..page import each_at, mark
from ..quantity import Unit, rounded, stated
from ..scenes.basket import Basket, Entry, Lot
from ..wording import Style

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£"}


def about_lot(lot: Lot, draw: Draw, form: str, style: Style = "any") -> ClaimWriter:
    """Start a claim on amounts in several currencies."""
    basket = lot.scene
    slots = {
        "group": lot.phrase,
        "noun": basket.about_entries(basket.noun),
        "currency": basket.currency_name(draw.rng),
    }
    return begin(draw, basket, form, slots, style)


def state_worth(claim: ClaimWriter, basket: Basket, worth: int, *slips: int) -> None:
    """State a worth in the common currency, truly or falsely, in whole units or to the cent."""
    places = pick(claim.draw.rng, (0, 0, 2))
    divisor = basket.worth_of_one
    actual = rounded(worth * 10**places, divisor)
    wrong = [slip * 10**places // divisor for slip in slips]
    unit = worth_unit(claim, basket, places)
    if places:
        # Nobody hedges an amount that they give to the cent.
        claim.state(stated(claim.draw, actual, *wrong), unit)
    else:
        claim.estimate(actual, unit, *wrong)


def worth_unit(claim: ClaimWriter, basket: Basket, places: int = 0) -> Unit:
    """The common currency: by its sign where the wording names it, and else by its code."""
    if "{currency}" in claim.wording.rise:
        return Unit(places, symbol=_SIGNS.get(basket.home.currency.text, ""))
    return basket.home_unit(places)


def about_entry(basket: Basket, entry: Entry, draw: Draw, form: str) -> ClaimWriter:
    """A claim that repeats one amount, truly or falsely, in its own currency."""
    claim = begin(draw, basket, form, {"entry": basket.item(entry.named)})
    unit = Unit(entry.amount.places, noun=" " + mark("own_currency", entry.currency.text))
    claim.state(stated(draw, int(entry.amount.text.replace(".", ""))), unit)
    return claim


def entries_evidence(basket: Basket, entries: list[Entry]) -> list[Evidence]:
    """Where each entry's amount, currency and rate stand."""
    evidence = each_at("amounts", [entry.amount for entry in entries])
    evidence += each_at("currencies", [entry.currency for entry in entries])
    for index, entry in enumerate(entries):
        if entry.rate:
            evidence.append(entry.rate.currency.at(f"rated[{index}]"))
            if entry.rate is not basket.home:
                evidence.append(entry.rate.value.at(f"multipliers[{index}]"))
    return evidence


def _call(claim: ClaimWriter, lot: Lot, operation: str, slip: dict[str, Any], **rest: Any) -> Draft:
    arguments = {
        "operation": operation,
        "amounts": [entry.amount.text for entry in lot.entries],
        "multipliers": [entry.rate.value.text if entry.rate else "" for entry in lot.entries],
        **rest,
    }
    evidence = entries_evidence(lot.scene, lot.entries)
    if "claimed_index" in rest:
        evidence += each_at("names", [entry.name for entry in lot.entries])
    return claim.call("currency_relation_v1", arguments, evidence, slip)


def _extreme(lot: Lot, draw: Draw, operation: str) -> Draft:
    worths = lot.worths()
    if len(set(worths)) < len(worths):
        raise Unfit
    named = worths.index(max(worths) if operation == "largest" else min(worths))
    if not draw.truth:
        others = [at for at in range(len(worths)) if at != named]
        named = pick(draw.rng, others)
    claim = about_lot(lot, draw, operation)
    claim.slots["value"] = lot.scene.item(mark("claimed_index", lot.entries[named].name.text))
    slip = {"claimed_index": (named + 1) % len(worths)}
    return _call(claim, lot, operation, slip, claimed_index=named)


def largest(lot: Lot, draw: Draw) -> Draft:
    """As in "In euros, the Oslo invoice is the largest"."""
    return _extreme(lot, draw, "largest")


def smallest(lot: Lot, draw: Draw) -> Draft:
    """As in "In euros, the Oslo invoice is the smallest"."""
    return _extreme(lot, draw, "smallest")


def total(lot: Lot, draw: Draw) -> Draft:
    """As in "The invoices come to 5,200 EUR"."""
    worths = lot.worths()
    worth = sum(worths)
    without_last = worth - worths[-1]
    first_twice = worth + worths[0]
    claim = about_lot(lot, draw, "converted_total")
    state_worth(claim, lot.scene, worth, without_last, first_twice)
    return _call(claim, lot, "total", slip={}, claimed=claim.claimed, decimal_places=claim.places)


def _basis(lot: Lot, draw: Draw, operation: str, *, holds: bool) -> Draft:
    if not lot.batch or holds != draw.truth:
        raise Unfit
    claim = about_lot(lot, draw, operation)
    # Its slip overlooks a rate, or gives the entry that has none the rate of another.
    rates = [entry.rate.value.text if entry.rate else "" for entry in lot.entries]
    foreign = [rate for rate in rates if rate not in ("", "1")] or ["1"]
    mistaken = pick(draw.rng, foreign)
    if lot.has_all_rates:
        slipped = ["" if rate == mistaken else rate for rate in rates]
    else:
        slipped = [rate or mistaken for rate in rates]
    return _call(claim, lot, operation, slip={"multipliers": slipped})


def basis_present(lot: Lot, draw: Draw) -> Draft:
    """As in "Every invoice has a rate to convert it"."""
    return _basis(lot, draw, "basis_present", holds=lot.has_all_rates)


def basis_absent(lot: Lot, draw: Draw) -> Draft:
    """As in "One of the invoices has no rate"."""
    return _basis(lot, draw, "basis_absent", holds=not lot.has_all_rates)


KINDS = (
    ClaimKind("largest", Lot, largest),
    ClaimKind("smallest", Lot, smallest),
    ClaimKind("total", Lot, total),
    ClaimKind("basis_present", Lot, basis_present, needs=[Need.MISSING_RATE]),
    ClaimKind("basis_absent", Lot, basis_absent, needs=[Need.MISSING_RATE]),
)
