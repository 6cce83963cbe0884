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
    """A reward function for a release's train and validation rows, in a config with a `prompt`.

    TRL keeps the `completion` column from reward functions, so a target is found by its `id`.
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
        rewards: list[float] = []
        for row_id, completion in zip(id, completions, strict=True):
            if row_id not in cases:
                raise ValueError(f"{row_id} is not a train or validation row of {release}")
            score = score_reply(cases[row_id], _reply(completion), contract, threshold=0)
            rewards.append(_reward(score, contract))
        return rewards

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
    if score.exact or _has_target_result(score, contract):
        return 1.0
    if not score.parsed:
        return -0.5
    # A deferral for another reason does the right thing; a call with other operands does not.
    if score.route_right and score.case.route == "defer":
        return 0.5
    return 0.0


def _has_target_result(score: Score, contract: Contract) -> bool:
    """Another mask may be as right as the target's, but a call about another value is not."""
    target = score.case.call
    if not score.decided or target is None:
        return False
    return score.decision.result == contract.execute(target.as_dict())
