"""Whether a call's claimed number is asserted flatly, with its sign and its unit."""

import re
from collections.abc import Sequence
from decimal import Decimal

from ...deterministic_tools import MAX_ITEMS
from ..claims import Statement
from ..documents import Document, Figure
from ..lexicon import DIRECTION, FALLS, GRAMMAR, MOVES, QUALIFIERS, RELATIONS, RISES, SCALES, any_of
from ..quantities import Quantity, same_currency
from ..words import Word, stems_of
from .accounting import is_in_label
from .findings import Contradicted, Unread
from .kinds import KINDS, Kind

_EITHER = any_of(DIRECTION["either"] | {"increased", "decreased"})
_EITHER_WAY = re.compile(rf"\b{_EITHER} ?(?:/ ?\(?|\(|or )(?:{_EITHER})\b")
_HEDGE = rf"(?:{any_of(QUALIFIERS['about'])} )?"
_LEVEL = re.compile(
    rf"(?:(?<!came )(?<!comes )(?<!amounted )(?<!amounts )(?<!equal )(?<!lent )\bto"
    rf"|\bfrom) {_HEDGE}#"
)
_AT_A_RATE = re.compile(rf"\bat an? (?:\w+ ){{0,3}}rate of {_HEDGE}#")
_NAMES_A_CHANGE = re.compile(
    rf"\b{any_of(DIRECTION['either'] | DIRECTION['changes'] | {'drop', 'reduction'})}\b.*#"
)
_BESIDE_THE_VALUE = re.compile(
    rf"(?:\b{any_of(MOVES)}|\bby|\bor|\(),? ?{_HEDGE}(?:an? )?#"
    rf"|#(?:[ -][\w@-]+){{0,3}} {any_of(MOVES)}\b"
)
_DENIES_OR_EXPECTS = re.compile(
    r"(?:\w+n['’]t|never|cannot|false|untrue|will|might|rather than|instead of|fail(?:s|ed)? to"
    r"|(?:(?<=\bdid )|(?<=\bdo )|(?<=\bdoes )|(?<=\bis )|(?<=\b[wh]as )|(?<=\b(?:are|had) )"
    r"|(?<=\b(?:were|have) )|(?<=, ))not(?! yet))\b"
)
_ASKED_SCALE = re.compile(rf"\bin ({any_of(SCALES)})s\b")
_OTHER_PERCENT = re.compile(r"(?: (?:percentage|basis))? points?\b|[ -]?(?:times|fold)\b")


def check_form(statement: Statement, document: Document, kind: Kind) -> None:
    """What a claim of a kind must be like, whatever figures it names."""
    if kind.result == "percent":
        check_percentage(statement)
    elif kind.result == "count":
        check_count(statement)
    if kind is not KINDS["basis_absent"]:
        check_flat(statement, document)


def check_flat(statement: Statement, document: Document) -> None:
    """Refuse a claim that bounds its value, denies it, or only expects it."""
    claim, value = statement.claim, statement.value
    if value and value.partial:
        raise Contradicted("the claim's number is in a notation that cannot be read whole")
    if value and claim.is_bound(value):
        raise Contradicted(f"the claim gives {value.printed} as a bound, not as the value")
    for word in statement.words:
        supposes = word.text in GRAMMAR["asking"] and word.start < claim.answer
        denies = word.text not in GRAMMAR["unreal"]
        # A name may hold such a word, as "no-shows" and "target audience" do.
        is_verb = _DENIES_OR_EXPECTS.match(statement.outline, word.start) is not None
        answers_no = word.text == "no" and word.start >= claim.answer > 0 and not value
        # In "loans that will mature" the verb is part of a name.
        in_a_clause = not denies and re.search(
            r"\b(?:that|which) ", statement.outline[: word.start]
        )
        is_weighty = (is_verb or answers_no) and not (supposes or in_a_clause)
        if is_weighty and not is_in_label(statement, word, tuple(document.figures)):
            what = "denies" if denies else "only supposes"
            raise Contradicted(f"the claim {what} what the call checks: it says {word.text!a}")


def direction(statement: Statement, figures: tuple[Figure, ...]) -> int:
    """1 for a rise, -1 for a fall, and 0 where the claim leaves the sign to its number."""
    either = [found.span() for found in _EITHER_WAY.finditer(statement.outline)]
    words = [
        word
        for word in statement.words
        if word.text in MOVES
        and not any(start <= word.start < end for start, end in either)
        and not _is_name(statement, word, figures)
    ]
    answer = [word for word in words if word.start >= statement.claim.answer]
    directed = [word for word in answer or words if word.text in FALLS | RISES]
    if not (words or either or statement.said & RELATIONS["subtracting"]):
        raise Unread("the claim has no known word for a change")
    signs = {-1 if word.text in FALLS else 1 for word in directed}
    # "Growth rose" is about a rate, but "rose by 5, an increase of 2%" says one thing twice.
    restated = len(directed) == 2 and bool(statement.others) and directed[0].text != "growth"
    if len(signs) > 1 or (len(directed) > 1 and not restated):
        raise Unread(f"the claim has two directions: {directed[0].text} and {directed[1].text}")
    return signs.pop() if signs else 0


def has_plain_direction(statement: Statement, figures: Sequence[Figure]) -> bool:
    """Whether there is no doubt which word is the direction, and which part of a figure's name."""
    moves = [word for word in statement.words if word.text in MOVES]
    is_a_name = any(word.stem in figure.names for word in moves for figure in figures)
    return len(moves) <= 1 and not is_a_name


def _is_name(statement: Statement, word: Word, figures: tuple[Figure, ...]) -> bool:
    others = [found for found in statement.words if found.text in MOVES and found != word]
    # As in "hours lost", where that is what the table is about.
    is_rare = word.text in DIRECTION["rarer_falls"] | DIRECTION["rarer_rises"]
    if is_rare and any(word.stem in figure.names | figure.context for figure in figures):
        return True
    return bool(others) and is_in_label(statement, word, figures)


def signed_change(statement: Statement, figures: tuple[Figure, ...]) -> Decimal:
    """The claim's value as a change: a fall is negative, with or without a minus."""
    value, outline = statement.value, statement.outline
    assert value, "a change has a value"
    if _LEVEL.search(outline):
        raise Contradicted(f"the claim gives {value.printed} as a level, not as a change")
    sign = direction(statement, figures)
    asked = statement.claim.answer > 0
    is_aside = value.bracketed and bool(statement.others)
    is_named = _NAMES_A_CHANGE.search(outline) or _BESIDE_THE_VALUE.search(outline)
    if not (asked or is_aside or is_named) or outline.startswith(" of ", value.end):
        raise Unread(f"the claim does not say that {value.printed} is the change")
    if sign < 0:
        return -abs(value.number)
    return plain_value(statement) if sign > 0 else value.number


def signed_result(statement: Statement, figures: tuple[Figure, ...]) -> Decimal:
    """The same for a user's tool, whose claim may name a rate of change in its author's words."""
    value, claim = statement.value, statement.claim
    assert value, "a change has a value"
    has_direction = any(word.text in MOVES for word in statement.words)
    if not has_direction and (claim.answer or claim.follows_a_verb(value)):
        return plain_value(statement)
    if not _AT_A_RATE.search(statement.outline):
        return signed_change(statement, figures)
    return -abs(value.number) if direction(statement, figures) < 0 else plain_value(statement)


def plain_value(statement: Statement) -> Decimal:
    """The claim's value. "Sales rose by $5 (12%)" has an aside, and "it was (12)%" a minus."""
    value = statement.value
    assert value, "only a claim with a value is asked for it"
    is_aside = value.bracketed and not statement.claim.follows_a_verb(value)
    return abs(value.number) if is_aside else value.number


def check_alike(figures: Sequence[Figure], *, currencies: bool = True) -> None:
    """Refuse operands that are pieces of numbers, or are in different units."""
    for figure in figures:
        if figure.quantity.partial:
            raise Contradicted(
                f"the number at {figure.place} is in a notation that cannot be read whole"
            )
    counted = [figure for figure in figures if figure.quantity.number]
    for figure in counted[1:]:
        first, other = counted[0].quantity, figure.quantity
        in_table = figure.position is not None and counted[0].position is not None
        if first.percent != other.percent:
            # A table may mark only the first percentage of a column.
            is_mixed = not in_table or bool(first.currency or other.currency)
            kind = "units" if is_mixed else ""
        elif first.scale != other.scale:
            kind = "scales"
        elif currencies and not same_currency(first.currency, other.currency):
            kind = "currencies"
        else:
            has_both = (first.unit and other.unit) or first.currency or other.currency
            kind = "units" if first.unit != other.unit and has_both else ""
        if kind:
            raise Contradicted(f"{counted[0].place} and {figure.place} are in different {kind}")


def check_percentage(statement: Statement) -> None:
    """The value must be a percentage, or the bare answer to a question for one."""
    value = statement.value
    assert value, "a percentage has a value"
    bare = value.scale == 1 and not (value.currency or value.unit)
    asked = re.search(r"percent|per cent|%", statement.outline)
    other = value.unit or _OTHER_PERCENT.match(statement.outline, value.end)
    if other or not (value.percent or (bare and asked)):
        raise Contradicted(f"{value.printed} is not a percentage in the claim, and the result is")


def check_count(statement: Statement) -> None:
    """The value must be a bare whole number."""
    value = statement.value
    assert value, "a count has a value"
    if value.percent or value.currency or value.scale != 1 or value.places:
        raise Contradicted(f"{value.printed} is no count in the claim, and the result is one")
    if value.number > MAX_ITEMS or value.unit not in ("", "year", "month", "week", "day"):
        raise Unread(f"{value.printed} may be an amount, and no count of rows")
    is_answer = value.start >= statement.claim.answer > 0
    if is_answer and not re.search(r"\b(?:many|number|count\w*)\b", statement.outline):
        raise Unread("the question asks for no count")


def check_unmarked(statement: Statement, figures: Sequence[Figure]) -> None:
    """Where a result's unit is not known, the value may have none that its operands lack."""
    value = statement.value
    assert value, "only a claim with a value is asked for it"
    printed = [figure.quantity for figure in figures]
    if value.percent and not any(quantity.percent for quantity in printed):
        raise Contradicted(f"{value.printed} is a percentage in the claim, and the result is not")
    if value.scale not in (1, *(quantity.scale for quantity in printed)):
        raise Contradicted("the claim has a scale word that the operands do not have")
    if printed and not any(same_currency(value.currency, found.currency) for found in printed):
        raise Unread(f"the claim is in {value.currency}, and no operand is")


def check_amount(statement: Statement, document: Document, figures: Sequence[Figure]) -> None:
    """The value must be in the operands' own unit and scale."""
    value = statement.value
    assert value, "an amount has a value"
    figure = next((figure for figure in figures if figure.quantity.number), None)
    if figure is None:
        return
    check_unit(statement, document, figure)
    printed = figure.quantity
    asked = _ASKED_SCALE.search(statement.outline)
    scale = SCALES[asked[1]] if asked and value.scale == 1 else value.scale
    # A bare answer to a question is in the unit of what is asked about.
    is_bare_answer = value.start >= statement.claim.answer > 0 and not value.currency
    if scale == printed.scale or (scale == 1 and (figure.headed or is_bare_answer)):
        return
    if printed.scale == 1 and figure.position is not None and not printed.percent:
        # A unit that heads another table says nothing of this one.
        if not document.has_headed_figures and document.units.scale == scale:
            return
        raise Unread(f"the grounding does not say in what scale {figure.place} is")
    raise Contradicted(
        f"the claim's scale is {scale:,}, and that of {figure.place} is {printed.scale:,}"
    )


def check_scale_is_known(statement: Statement, figure: Figure) -> None:
    """A cell that is a thousand times off is likelier under a unit that was not found."""
    value, printed = statement.value, figure.quantity
    is_unscaled = figure.position is not None and printed.scale == 1
    if value and is_unscaled and abs(value.value) > 200 * abs(printed.value):
        raise Unread(f"the grounding does not say in what scale {figure.place} is")


def check_unit(statement: Statement, document: Document, figure: Figure) -> None:
    """The value must have the figure's currency and unit, where it has any."""
    value, printed = statement.value, figure.quantity
    assert value, "an amount has a value"
    in_points = value.unit == "point" and not value.currency
    if not same_currency(value.currency, printed.currency):
        raise Contradicted(
            f"the claim is in {value.currency}, and {figure.place} is in {printed.currency}"
        )
    if value.percent and not printed.percent and (printed.currency or figure.position is None):
        raise Contradicted(f"{value.printed} is a percentage in the claim, and the result is not")
    if value.unit and printed.unit and value.unit != printed.unit:
        raise Contradicted(f"the claim's unit is {value.unit}, and the figures' is {printed.unit}")
    if (value.percent or in_points) and (printed.percent or figure.under_percent):
        return
    if value.percent or not _has_unit(document, value, printed):
        raise Unread(f"the grounding does not give {figure.place} the claim's unit")


def _has_unit(document: Document, value: Quantity, printed: Quantity) -> bool:
    if value.currency and not printed.currency:
        currencies = document.currencies
        if printed.percent or printed.unit:
            return False
        return not currencies or any(same_currency(value.currency, code) for code in currencies)
    if value.unit and not printed.unit:
        return bool(stems_of(value.unit) & document.words) and not printed.currency
    return True
