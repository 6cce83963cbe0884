"""The five families of `currency_relation_v1`, and the openings that their deferred twins share."""

from typing import Any

from ...source.trajectory import Evidence
from ..chance import pick
from ..claim import Claim, begin
from ..family import Draft, Draw, Unfit
from ..page import each_at, mark
from ..quantity import Unit, rounded, stated
from ..scenes.basket import RATE_PLACES, Basket, Entry, Lot


def about_lot(lot: Lot, draw: Draw, form: str, **kind: bool) -> Claim:
    basket = lot.scene
    slots = {
        "group": lot.phrase,
        "noun": basket.noun,
        "currency": basket.currency_name(draw.rng),
    }
    return begin(draw, basket, form, slots, **kind)


def item_name(basket: Basket, entry: Entry, argument: str = "") -> str:
    return basket.data.item.format(
        name=mark(argument, entry.name.text) if argument else entry.name.text
    )


def worth_unit(basket: Basket) -> int:
    """How many units of an entry's worth make one of the common currency."""
    return 10 ** (basket.places + RATE_PLACES)


def state_worth(claim: Claim, basket: Basket, worth: int, *slips: int, share: int = 1) -> None:
    places, divisor = pick(claim.draw.rng, (0, 0, 2)), worth_unit(basket) * share
    wrong = [slip * 10**places // divisor for slip in slips]
    units = stated(claim.draw, rounded(worth * 10**places, divisor), *wrong)
    claim.state(units, home_unit(basket, places), qualifier=claim.hedge())


def home_unit(basket: Basket, places: int = 0) -> Unit:
    return Unit(places, noun=" " + basket.home.currency.text)


def entries_evidence(basket: Basket, entries: list[Entry]) -> list[Evidence]:
    evidence = each_at("amounts", [entry.amount for entry in entries])
    evidence += each_at("currencies", [entry.currency for entry in entries])
    for index, entry in enumerate(entries):
        if entry.rate:
            evidence.append(entry.rate.currency.at(f"rated[{index}]"))
            if entry.rate is not basket.home:
                evidence.append(entry.rate.value.at(f"multipliers[{index}]"))
    return evidence


def _call(
    claim: Claim, lot: Lot, operation: str, rest: dict[str, Any], slip: dict[str, Any]
) -> Draft:
    amounts = [entry.amount.text for entry in lot.entries]
    multipliers = [entry.rate.value.text if entry.rate else "" for entry in lot.entries]
    arguments = {"operation": operation, "amounts": amounts, "multipliers": multipliers, **rest}
    evidence = entries_evidence(lot.scene, lot.entries)
    if "claimed_index" in rest:
        evidence += each_at("names", [entry.name for entry in lot.entries])
    return claim.call("currency_relation_v1", arguments, evidence, slip)


def _extreme(lot: Lot, draw: Draw, operation: str) -> Draft:
    worths = [entry.worth for entry in lot.entries]
    if len(set(worths)) < len(worths):
        raise Unfit
    actual = worths.index(max(worths) if operation == "largest" else min(worths))
    named = (
        actual if draw.truth else pick(draw.rng, [at for at in range(len(worths)) if at != actual])
    )
    claim = about_lot(lot, draw, operation)
    claim.slots["value"] = item_name(lot.scene, lot.entries[named], "claimed_index")
    return _call(
        claim,
        lot,
        operation,
        {"claimed_index": named},
        {"claimed_index": (named + 1) % len(worths)},
    )


def largest(lot: Lot, draw: Draw) -> Draft:
    return _extreme(lot, draw, "largest")


def smallest(lot: Lot, draw: Draw) -> Draft:
    return _extreme(lot, draw, "smallest")


def total(lot: Lot, draw: Draw) -> Draft:
    worths = [entry.worth for entry in lot.entries]
    claim = about_lot(lot, draw, "converted_total")
    state_worth(claim, lot.scene, sum(worths), sum(worths[:-1]), sum(worths) + worths[0])
    unconverted = sum([entry.amount.units for entry in lot.entries]) * 10**RATE_PLACES
    slip = (
        {"multipliers": ["1"] * len(worths)}
        if abs(unconverted - sum(worths)) > 2 * worth_unit(lot.scene)
        else {}
    )
    return _call(
        claim, lot, "total", {"claimed": claim.claimed, "decimal_places": claim.places}, slip
    )


def _basis(lot: Lot, draw: Draw, operation: str, opposite: str) -> Draft:
    complete = all(entry.rate for entry in lot.entries)
    if not lot.batch or (complete == (operation == "basis_present")) != draw.truth:
        raise Unfit
    return _call(about_lot(lot, draw, operation), lot, operation, {}, {"operation": opposite})


def basis_present(lot: Lot, draw: Draw) -> Draft:
    return _basis(lot, draw, "basis_present", "basis_absent")


def basis_absent(lot: Lot, draw: Draw) -> Draft:
    return _basis(lot, draw, "basis_absent", "basis_present")
