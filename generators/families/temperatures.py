"""Deferred for a conversion with an offset: a temperature on the other scale."""

from typing import Any

from ..claim import begin
from ..family import ANY_TOPIC, ClaimKind, Draft, Draw, Need, Unfit
from ..page import phrase_for
from ..quantity import Unit, could_pass_for, rounded

# "About" may stretch to two degrees, or to a tenth of the value.
_HEDGED_TENTHS = 20
_HEDGED_SHARE = 0.1


def _converted(degrees: int, *, celsius: bool) -> int:
    """A reading on the other scale, in tenths of a degree."""
    return degrees * 18 + 320 if celsius else rounded((degrees - 32) * 50, 9)


def _are_mistakable(one: int, other: int, *, hedged: bool) -> bool:
    return could_pass_for(one, other, hedged=hedged) or could_pass_for(other, one, hedged=hedged)


def temperature(topic: Any, draw: Draw) -> Draft:
    """As in "The store is kept at 39.2°F", of a note in Celsius.

    A false claim rightly converts another reading, so its value is like a true one in every way.
    """
    note = topic.scene.notes.temperature
    actual = _converted(note.degrees.units, celsius=note.celsius)
    other = _converted(note.other, celsius=note.celsius)
    form = "to_fahrenheit" if note.celsius else "to_celsius"
    claim = begin(draw, topic.scene, form, {"subject": phrase_for(note.subject)})

    # True claims go by the same rule, or a hedge would tell the label.
    leeway = max(_HEDGED_TENTHS, _HEDGED_SHARE * max(abs(actual), abs(other)))
    if _are_mistakable(actual, other, hedged=False):
        raise Unfit
    is_far = abs(actual - other) > leeway and not _are_mistakable(actual, other, hedged=True)
    hedge = claim.hedge() if is_far else ""
    unit = Unit(1, noun="°F" if note.celsius else "°C")
    claim.state(actual if draw.truth else other, unit, qualifier=hedge)
    return claim.defer("temperature", [note.degrees.at("degrees")])


KINDS = (ClaimKind("affine_conversion", ANY_TOPIC, temperature, needs=[Need.TEMPERATURE]),)
