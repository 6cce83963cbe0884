"""Measure the reader on a file of cases: python bench/reader.py CLAIMS.jsonl

A case has `grounding`, `claim`, `label`, `route`, `call` and `actual`.
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from tooldefer.runtime.checking import check_claims
from tooldefer.runtime.checking.decision import Decision, decide
from tooldefer.runtime.models import Reply
from tooldefer.source import read_numbers
from tooldefer.source.text.documents import read_document
from tooldefer.validators.v1 import V1

Case = dict[str, Any]
PAIRS = (("old", "new"), ("numerator", "denominator"), ("larger", "base"))


def cells(grounding: str) -> list[list[str | None]]:
    """The number in each cell of a Markdown table, read without the reader's addresses."""
    rows: list[list[str | None]] = []
    for line in grounding.splitlines():
        found = [read_numbers(cell) for cell in line.split("|")[2:-1]]
        numbers = [cell[0].printed if len(cell) == 1 else None for cell in found]
        rows.append(
            [None if re.fullmatch(r"(19|20)\d\d", text or "") else text for text in numbers]
        )
    return rows


def moves(case: Case) -> Iterator[tuple[str, dict[str, Any]]]:
    """The call's arguments with its operands swapped, or taken from each other row or column."""
    arguments = case["call"]["arguments"]
    names = next((pair for pair in PAIRS if pair[0] in arguments), None)
    operands = [arguments[name] for name in names] if names else arguments.get("values", [])

    def with_operands(moved: list[Any]) -> dict[str, Any]:
        return arguments | (dict(zip(names, moved, strict=True)) if names else {"values": moved})

    if names:
        yield "order", with_operands(operands[::-1])
    if "include" in arguments:
        mask = arguments["include"]
        yield "mask", arguments | {"include": [not mask[0], *mask[1:]]}
    rows = cells(case["grounding"])
    places = [
        next(((r, row.index(operand)) for r, row in enumerate(rows) if operand in row), None)
        for operand in operands
    ]
    if not places or None in places:
        return

    def at(r: int, c: int) -> str | None:
        return rows[r][c] if 0 <= r < len(rows) and 0 <= c < len(rows[r]) else None

    spots = [place for place in places if place]
    for shift in range(-len(rows), len(rows)):
        moved = {
            "row": [[at(r + shift, c) for r, c in spots], [at(spots[0][0] + shift, spots[0][1])]],
            "column": [
                [at(r, c + shift) for r, c in spots],
                [at(spots[0][0], spots[0][1] + shift)],
            ],
        }
        for kind, (every, first) in moved.items():
            for changed in (every, first + operands[1:]):
                if shift and None not in changed:
                    yield kind, with_operands(changed)


def guarded(case: Case, arguments: dict[str, Any]) -> Decision:
    """What `check --mode active` makes of the case's call with these arguments."""
    reply = Reply(json.dumps({"name": case["call"]["name"], "arguments": arguments}))
    return decide(reply, case["grounding"], case["claim"], V1)


def share(part: int, whole: int) -> str:
    """A count with its percentage."""
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def measure_guard(cases: list[Case]) -> None:
    """Print how the right calls are read, and how many moved calls decide."""
    outcomes: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    decided: Counter[str] = Counter()
    for case in cases:
        right = guarded(case, case["call"]["arguments"])
        outcomes[right.finding.outcome if right.finding else "failed"] += 1
        for kind, arguments in moves(case):
            moved = guarded(case, arguments)
            # A move that gives the same value, or that the tool refuses, shows nothing.
            if moved.finding and moved.result != right.result:
                tried[kind] += 1
                decided[kind] += moved.reason is None
    for outcome, count in outcomes.most_common():
        print(f"right calls {outcome}: {share(count, len(cases))}")
    for kind in tried:
        print(f"calls moved by {kind} that decide: {share(decided[kind], tried[kind])}")
    print(f"all moved calls that decide: {share(decided.total(), tried.total())}")


def measure_baseline(cases: list[Case]) -> None:
    """Print what the reader alone solves, and how fast, with each grounding read afresh."""
    solved = verdicts = right = 0
    started = time.process_time()
    for case in cases:
        read_document.cache_clear()
        [verdict] = check_claims(case["grounding"], case["claim"])
        if verdict.label is None or verdict.result is None:
            continue
        verdicts += 1
        right += verdict.label == case["label"]
        if case["route"] == "tool" and verdict.label == case["label"]:
            solved += Decimal(verdict.result["actual"]) == Decimal(case["actual"])
    seconds = time.process_time() - started
    tool_claims = sum(case["route"] == "tool" for case in cases)
    print(f"baseline, tool claims solved: {share(solved, tool_claims)}")
    print(f"baseline, verdicts right: {share(right, verdicts)}")
    print(f"baseline, claims a second of CPU: {len(cases) / seconds:.0f}")


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    all_cases = [json.loads(line) for line in lines]
    measure_baseline(all_cases)
    measure_guard([case for case in all_cases if case["route"] == "tool" and case["call"]])
