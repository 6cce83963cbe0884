"""A baseline for the v1 tools without a model: keywords choose the route, and the likeliest rows the operands."""

import re

from ...source.canonical import canonical_json
from ...source.text.numbers import Number, read_numbers
from ...source.text.stated import is_label, signed
from ...source.trajectory import Call, deferral
from ..models import Reply

_ROUTES = (
    ("average", r"\baverage|\bmean\b"),
    (
        "percent_change",
        r"(percent\w*|%) (change|increase|decrease|growth)|(rose|fell|grew|creased)\b.{0,40}%",
    ),
    ("ratio_percent", r"percent|proportion|portion|share of|% of"),
    ("absolute_difference", r"\b(change|difference|increase|decrease)\b"),
    ("sum", r"\b(total|sum|combined|together)\b"),
)


def keyword_reply(grounding: str, claim: str) -> Reply:
    return Reply(canonical_json(_call(grounding, claim)))


def _call(grounding: str, claim: str) -> Call:
    family = next(
        (name for name, words in _ROUTES if re.search(words, claim, re.IGNORECASE)), "entity_field"
    )
    if family in ("average", "absolute_difference", "entity_field"):
        return deferral(family)
    stated, rows = _values(claim), _rows_by_likeness(grounding, claim)
    if not stated or len(rows) < 2 or (family != "ratio_percent" and len(rows[0]) < 2):
        return deferral("missing_evidence")
    claimed = signed(claim, stated[-1], change=family == "percent_change")
    if family == "sum":
        arguments = {
            "operation": family,
            "values": rows[0][:2],
            "include": [True, True],
            "claimed": claimed,
        }
        return Call("masked_aggregate_v1", arguments)
    # Reports put the newest year first, and a part is smaller than its whole.
    part, whole = sorted((rows[0][0], rows[1][0]), key=float)
    change = {"old": rows[0][:2][-1], "new": rows[0][0]}
    operands = change if family == "percent_change" else {"numerator": part, "denominator": whole}
    precision = {"claimed": claimed, "decimal_places": stated[-1].places}
    return Call("arithmetic_relation_v1", {"operation": family, **operands, **precision})


def _values(text: str) -> list[Number]:
    return [number for number in read_numbers(text) if not is_label(text, number)]


def _rows_by_likeness(grounding: str, claim: str) -> list[list[str]]:
    """The values of each table row, first those whose name is most like the claim."""
    words = set(re.findall("[a-z]+", claim.lower()))
    rows: list[tuple[float, list[str]]] = []
    for line in grounding.splitlines():
        name, _, cells = line.strip("| ").partition("|")
        named = set(re.findall("[a-z]+", name.lower()))
        if values := [number.printed for number in _values(cells)]:
            rows.append((len(named & words) - len(named - words) / 2, values))
    return [values for _, values in sorted(rows, key=lambda row: -row[0])]
