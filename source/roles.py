"""What a call's arguments and its result are, which says how they must stand in the text."""

from enum import StrEnum
from typing import Literal

#: What a result is measured in: the unit and scale of its "operands", as a sum is; "percent"; or
#: some "other" unit or none, as a count, a speed or a date is.
ResultUnit = Literal["operands", "percent", "other"]


class Role(StrEnum):
    """What one argument of a call is."""

    #: Fixed by the kind of claim, as `operation` is. Not read from the text.
    CHOICE = "choice"
    #: A number, or a list of numbers, printed in the grounding.
    OPERAND = "operand"
    #: A number of the grounding with its scale word or its table's unit multiplied in.
    EXPANDED = "expanded"
    #: For each amount a rate of the grounding, "1" for the common currency, or "" for no rate.
    RATES = "rates"
    #: Booleans: all true, or one for each row that the claim's filter tests.
    MASK = "mask"
    #: The number that the claim states, as printed.
    CLAIMED = "claimed"
    #: The same for a change: a fall that is worded without a minus is negative.
    CLAIMED_CHANGE = "claimed_change"
    #: The scale word of the claimed number, as a multiplier; "1" where it has none.
    CLAIMED_SCALE = "claimed_scale"
    #: The position of the item that the claim names.
    CLAIMED_INDEX = "claimed_index"
    #: How many decimals the claimed number is written with.
    PRECISION = "precision"
    #: A string, or a list of strings, that stands in the grounding: a date or a name.
    TEXT = "text"
    #: A string that stands in the claim.
    CLAIMED_TEXT = "claimed_text"
    #: One of a few declared values, which the grounding or the claim says in declared words.
    OPTION = "option"
    #: A number, date, year or name that the claim gives beside the value that it states.
    FROM_CLAIM = "from_claim"
