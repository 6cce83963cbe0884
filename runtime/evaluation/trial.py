"""A selector on trial: its cases, and gathering what it and the verifier say of each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...source.errors import InputError
from ...source.progress import Progress
from ...source.trajectory import Split
from ..checking.baseline import baseline_reply
from ..checking.selector import Selector
from ..checking.verifier import verify_claims
from ..models import Journal, Model
from .answers import Answer
from .cases import Case
from .scoring import Score


@dataclass(frozen=True)
class Trial:
    """The methods fill in `answers`, which has an entry for each case, until all can be scored."""

    selector: Selector
    cases: list[Case]
    answers: dict[str, Answer]
    #: None where the cases come from a file.
    split: Split | None = None

    @property
    def verified(self) -> bool:
        """Whether a verifier has had its say on any case."""
        return any(self.answers[case.id].verified for case in self.cases)

    def take(self, answers: Mapping[str, Answer]) -> None:
        """Put these answers before those that are known."""
        for case_id, answer in answers.items():
            self.answers.setdefault(case_id, Answer()).update(answer)

    def ask_baseline(self) -> None:
        """Let the reader reply to every case."""
        for case in self.cases:
            reply = baseline_reply(case.grounding, case.claim, self.selector.contract)
            self.answers[case.id].reply = reply

    def ask_selector(self, journal: Journal | None, progress: Progress) -> None:
        """Fill in the replies that are missing, and try again those that failed."""
        waiting = [case for case in self.cases if self._needs_reply(case)]
        if waiting and self.selector.model is None:
            raise InputError(
                f"{len(waiting):,} of {len(self.cases):,} cases have no reply, "
                f"such as {waiting[0].id!a}; "
                "name a selector with --model, or give its replies with --replies"
            )
        replies = self.selector.replies(_pairs(waiting), journal, progress)
        for case, reply in zip(waiting, replies, strict=True):
            self.answers[case.id].reply = reply

    def ask_verifier(self, verifier: Model, journal: Journal | None, progress: Progress) -> None:
        """Fill in the missing labels, of every case, since the verifier is scored alone too."""
        waiting = [case for case in self.cases if self.answers[case.id].fallback_label is None]
        labels = verify_claims(verifier, _pairs(waiting), journal, progress)
        for case, said in zip(waiting, labels, strict=True):
            self.answers[case.id].update(Answer(fallback_label=said.value, verified=True))

    def scores(self) -> list[Score]:
        """The score of each case that has a reply."""
        scores: list[Score] = []
        for case in self.cases:
            answer = self.answers[case.id]
            if answer.reply:
                decision = self.selector.decide(answer.reply, case.grounding, case.claim)
                scores.append(Score(case, decision, answer.reply.confidence, answer.fallback_label))
        return scores

    def _needs_reply(self, case: Case) -> bool:
        reply = self.answers[case.id].reply
        return reply is None or bool(reply.error and self.selector.model)


def _pairs(cases: Iterable[Case]) -> list[tuple[str, str]]:
    return [(case.grounding, case.claim) for case in cases]
