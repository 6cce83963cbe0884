"""Verdicts for a person to read: the claim, what was decided, and the cells that it rests on."""

from typing import Any

from .verdicts import ResponseVerdict, Verdict

_LABELS = {"1": "SUPPORTED", "0": "UNSUPPORTED", None: "UNDECIDED"}
_SCALES = {1: "", 10**3: "thousand", 10**6: "million", 10**9: "billion"}
_MOST_OPERANDS = 20


def show_verdict(verdict: Verdict | ResponseVerdict) -> list[str]:
    """The lines that show one record's verdict."""
    if isinstance(verdict, Verdict):
        return _show_claim(verdict)
    if verdict.unsupported is None:
        return [f"[{verdict.id}] no claims: {verdict.detail}"]
    counts = f"{verdict.unsupported} unsupported and {verdict.undecided} undecided"
    lines = [f"[{verdict.id}] {counts} of {len(verdict.claims)} claims"]
    return lines + [line for claim in verdict.claims for line in _show_claim(claim)]


def _show_claim(verdict: Verdict) -> list[str]:
    lines = [f"[{verdict.id}] {_LABELS[verdict.label]}: {_one_line(verdict.claim)}"]
    call, result = verdict.call, verdict.result
    if call and result and result["status"] == "ok":
        family = call.arguments.get("operation", call.name)
        lines.append(f"  {family} gives {result['actual']}, and the claim says {result['claimed']}")
    lines += [f"  {_show_operand(operand)}" for operand in verdict.operands[:_MOST_OPERANDS]]
    if len(verdict.operands) > _MOST_OPERANDS:
        lines.append(f"  and {len(verdict.operands) - _MOST_OPERANDS} more")
    if verdict.reason:
        lines.append(f"  the tool did not decide ({verdict.reason}): {_one_line(verdict.detail)}")
    elif verdict.reading == "unread":
        lines.append("  the call is unread, and decided on the selector's confidence")
    return lines


def _show_operand(operand: dict[str, Any]) -> str:
    scale = _SCALES.get(operand["scale"], f"x {operand['scale']:,}")
    amount = (operand["currency"], operand["value"], scale, operand["unit"])
    column, period = operand["column"], operand["period"]
    address = (operand["section"], operand["item"], column, None if column else period)
    shown = " ".join(part for part in amount if part)
    place = " / ".join(_one_line(part) for part in address if part)
    return f"{operand['argument']}: {shown}  at {place} [{operand['start']}:{operand['end']}]"


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())
