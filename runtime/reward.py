"""The evaluation's scoring as a reward function for TRL."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..manifest.hub.fetch import open_release
from ..manifest.record import read_manifest
from ..manifest.stored import read_split
from ..manifest.toolsets import toolset_for
from ..prompt.chat import Message
from ..validators.contract import Contract
from .evaluation.cases import case_from_row
from .evaluation.scoring import Score, score_reply
from .models import Reply

Completion = str | list[Message]


def make_reward(release: str | Path, toolset: str | None = None) -> Callable[..., list[float]]:
    """A reward function for the train and validation rows of a release, in any config that has a `prompt` column.

    TRL keeps a dataset's `completion` column from reward functions, so the target is found by the `id` column.
    """
    with open_release(str(release)) as folder:
        contract = toolset_for(read_manifest(folder).registry_sha256, toolset).contract
        cases = {
            row.id: case_from_row(row)
            for split in ("train", "validation")
            for row in read_split(folder, split)
        }

    def selector_reward(
        completions: Sequence[Completion], id: Sequence[str], **_: Any
    ) -> list[float]:
        if foreign := [row for row in id if row not in cases]:
            raise ValueError(f"{foreign[0]} is not a train or validation row of {release}")
        pairs = zip(id, completions, strict=True)
        return [
            _reward(score_reply(cases[row], _reply(completion), contract), contract)
            for row, completion in pairs
        ]

    return selector_reward


def _reply(completion: Completion) -> Reply:
    match completion:
        case str():
            return Reply(completion)
        case [dict(message)]:
            return Reply(message.get("content") or "", message.get("tool_calls"))
        case _:
            return Reply(error="a completion is one message")


def _reward(score: Score, contract: Contract) -> float:
    if score.decided and not score.verdict_right:
        return -1.0
    # Another mask may be as right as the target's, but a call about another claimed value is not.
    target = score.case.call
    if score.exact or (
        score.decided and target and score.decision.result == contract.execute(target.as_dict())
    ):
        return 1.0
    if not score.parsed:
        return -0.5
    # A deferral for another reason does the right thing; a tool call with other operands does not.
    return 0.5 if score.route_right and score.case.route == "defer" else 0.0
