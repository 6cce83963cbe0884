"""`eval --recipe-out`: the recipe of an overlay that adds rows where a selector failed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import tomli_w

from ...manifest.planning.rows import twins_by_family
from ...manifest.recipe import AUDITS
from ...manifest.toolsets import is_installed, load_toolset
from ...source.canonical import decode_row
from ...source.errors import InputError
from ...source.terminal import escaped
from ...source.trajectory import DEFER, Call
from ...validators.contract import Contract
from ...validators.sets import overlap
from ..checking.selector import Selector
from .cases import Case
from .scoring import Score

#: The pairs of rows that the recipe asks for, give or take the rounding of each family's share.
PAIRS = 300
_MOST_CAUSES = 3

AUDIT_REFUSAL = "--recipe-out: the audit must never choose rows; score validation or your own cases"


def check_not_the_audit(cases: Sequence[Case], contract: Contract) -> None:
    """Raises InputError if a case repeats or nearly repeats the toolset's frozen audit."""
    audit = AUDITS / f"{contract.name}.jsonl"
    lines = audit.read_bytes().splitlines() if audit.is_file() else []
    # Only a case that came from a release says what is unseen in it.
    distinct = {
        case.grounding: overlap.Case(case.id, (case.grounding,), generated=case.unseen is not None)
        for case in cases
    }
    index = overlap.CaseIndex(list(distinct.values()))
    repeat = next(index.find([decode_row(line) for line in lines]), None)
    if repeat:
        raise InputError(f"{AUDIT_REFUSAL}. Case {repeat.case!a} repeats audit row {repeat.row.id}")


def next_recipe(scores: Sequence[Score], selector: Selector, toolset: str, out: Path) -> str | None:
    """The text of the recipe to be written at `out`, or None if no family of the toolset failed.

    `toolset` is the name or path by which the selector's toolset is found.
    """
    twins = twins_by_family(load_toolset(toolset))
    by_family: dict[str, list[Score]] = defaultdict(list)
    for score in scores:
        by_family[_family(score.case, selector.contract)].append(score)
    causes = {
        family: Counter(filter(None, map(_cause, by_family[family])))
        for family in twins
        if family in by_family
    }
    failed = {family: counted.total() for family, counted in causes.items() if counted}
    if not failed:
        return None

    rows = _share_out(failed, twins)
    lines = [*_heading(scores, by_family.keys() - twins.keys())]
    settings = {
        "toolset": _seen_from(out, toolset),
        "prompt": _prompt_name(selector),
        "train": rows.total(),
        "validation": 0,
        "weights": {"of_added_rows": True},
    }
    lines += [tomli_w.dumps(settings), "# Each weight is the number of rows that a family gets."]
    lines.append("[weights.families]")
    for family in sorted(twins, key=lambda name: (-failed.get(name, 0), -rows[name], name)):
        reason = "a twin for those that failed" if rows[family] else ""
        if family in failed:
            reason = _reason(causes[family], cases=len(by_family[family]))
        weight = tomli_w.dumps({family: rows[family]}).strip()
        lines.append(f"{weight}  # {reason}" if reason else weight)
    return "\n".join(lines) + "\n"


def _family(case: Case, contract: Contract) -> str:
    """A team's file may have names of its own, so the target call has the first word."""
    return (contract.family_of(case.call) if case.call else None) or case.family


def _cause(score: Score) -> str | None:
    """Why a reply is wrong, in a few words, or None if it is right or never came."""
    call, target = score.decision.call, score.case.call
    if score.solved or score.exact or score.decision.reason == "model_error":
        return None
    if call is None:
        return "no valid reply"
    if score.case.route == "defer" and call.name != DEFER:
        return "called a tool"
    if score.case.route == "defer":
        return "deferred for another reason" if target else None
    if call.name == DEFER:
        return "deferred"
    if target and _operation(call) != _operation(target):
        return "chose another operation"
    return "wrong arguments"


def _operation(call: Call) -> tuple[str, object]:
    return call.name, call.arguments.get("operation")


def _share_out(failed: Mapping[str, int], twins: Mapping[str, list[str]]) -> Counter[str]:
    """Each family's rows. They are dealt in pairs, so that every one of them has a twin."""
    rows = Counter[str]()
    for family, failures in failed.items():
        pairs = max(1, round(PAIRS * failures / sum(failed.values())))
        # A twin that failed too is the one most likely to be taken for this family.
        partners = [twin for twin in twins[family] if twin in failed] or twins[family]
        for turn in range(pairs):
            rows.update((family, partners[turn % len(partners)]))
    return rows


def _heading(scores: Sequence[Score], unknown: set[str]) -> Iterator[str]:
    wrong = sum(_cause(score) is not None for score in scores)
    yield f"# An overlay for the families where a selector failed: {wrong} of {len(scores)} cases."
    yield "# Build it with: tooldefer release THIS_FILE --parent RELEASE --out NEXT"
    if unknown:
        names = " ".join(escaped(", ".join(sorted(unknown))).split())
        yield f"# The toolset has no such family, so these cases add no rows: {names[:300]}"


def _reason(causes: Counter[str], cases: int) -> str:
    commonest = ", ".join(f"{cause} ({count})" for cause, count in causes.most_common(_MOST_CAUSES))
    return f"{causes.total()} of {cases} failed: {commonest}"


def _seen_from(out: Path, toolset: str) -> str:
    """A recipe takes a toolset's path from its own folder."""
    path = Path(toolset).expanduser()
    if is_installed(toolset):
        return toolset
    return os.path.join(".", os.path.relpath(path.resolve(), out.resolve().parent))


def _prompt_name(selector: Selector) -> str:
    names = {prompt.sha256: name for name, prompt in selector.contract.prompts.items()}
    return names.get(selector.prompt.sha256, "full")
