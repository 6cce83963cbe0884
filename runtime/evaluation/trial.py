"""A selector on trial: its cases, and gathering what it and the verifier say of each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from ...source.errors import InputError
from ...source.progress import Progress
from ...source.trajectory import Split
from ..checking.baseline import baseline_reply
from ..checking.selector import Selector
from ..checking.verifier import verify_claims
from ..models import Journal, Model, Reply
from .answers import Answer
from .cases import Case
from .scoring import Score

#: Where a model is asked both ways, its free replies must not hide that these calls all failed.
NARROWED_ROLE = "narrowed selector"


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

    @property
    def decoding(self) -> str:
        """How the replies were written. They differ if a server refused a schema on the way."""
        replies = (self.answers[case.id].reply for case in self.cases)
        narrowed = {reply.narrowed for reply in replies if reply and not reply.error}
        if len(narrowed) > 1:
            return "partly narrowed"
        was_to_be = not narrowed and self.selector.model and self.selector.narrowed
        return "narrowed" if True in narrowed or was_to_be else "free"

    def take(self, answers: Mapping[str, Answer]) -> None:
        """Put these answers before those that are known."""
        for case_id, answer in answers.items():
            self.answers.setdefault(case_id, Answer()).update(answer)

    def drop_narrowed(self) -> None:
        """Put the saved free replies in place of the narrowed ones."""
        for answer in self.answers.values():
            if answer.free or (answer.reply and answer.reply.narrowed):
                answer.reply, answer.free = answer.free, None

    def ask_baseline(self) -> None:
        """Let the reader reply to every case."""
        for case in self.cases:
            self.answers[case.id].update(Answer(self._baseline_reply(case)))

    def ask_selector(self, journal: Journal | None, progress: Progress, *, free_too: bool) -> None:
        """Fill in the replies that are missing, and try again those that failed."""
        waiting = [case for case in self.cases if self._is_lacking(self.answers[case.id].reply)]
        if waiting and self.selector.model is None:
            raise InputError(
                f"{len(waiting):,} of {len(self.cases):,} cases have no reply, "
                f"such as {waiting[0].id!a}; "
                "name a selector with --model, or give its replies with --replies"
            )
        compared = [case for case in self.cases if free_too and self._lacks_a_free_reply(case)]
        free = replace(self.selector, narrowed=False)
        # Asked together, so that a local model reads each prompt once for both.
        requests = [self.selector.request(*pair) for pair in _pairs(waiting)]
        requests += [free.request(*pair) for pair in _pairs(compared)]
        replies = self.selector.ask(requests, journal, progress)
        for case, reply in zip(waiting, replies, strict=False):
            self.answers[case.id].reply = reply
        for case, reply in zip(compared, replies[len(waiting) :], strict=True):
            self.answers[case.id].free = reply
        if journal and compared:
            journal.tally(NARROWED_ROLE, replies[: len(waiting)])

    def ask_verifier(self, verifier: Model, journal: Journal | None, progress: Progress) -> None:
        """Fill in the missing labels, of every case, since the verifier is scored alone too."""
        waiting = [case for case in self.cases if self.answers[case.id].fallback_label is None]
        labels = verify_claims(verifier, _pairs(waiting), journal, progress)
        for case, said in zip(waiting, labels, strict=True):
            self.answers[case.id].update(Answer(fallback_label=said.value, verified=True))

    def scores(self) -> list[Score]:
        """The score of each case that has a reply."""
        return self._scores(lambda case: self.answers[case.id].reply, self.selector)

    def by_decoder(self, scores: list[Score]) -> dict[str, list[Score]]:
        """These scores under the name of their decoding, beside the free ones and the reader's."""
        compared: dict[str, list[Score]] = {}
        if all(self.answers[case.id].free for case in self.cases):
            compared["free"] = self._scores(lambda case: self.answers[case.id].free, self.selector)
        compared[self.decoding] = scores
        reader = replace(self.selector, threshold=None)
        compared["baseline"] = self._scores(self._baseline_reply, reader)
        return compared

    def _scores(self, reply_to: Callable[[Case], Reply | None], selector: Selector) -> list[Score]:
        scores: list[Score] = []
        for case in self.cases:
            if reply := reply_to(case):
                decision = selector.decide(reply, case.grounding, case.claim)
                label = self.answers[case.id].fallback_label
                scores.append(Score(case, decision, reply.confidence, label))
        return scores

    def _baseline_reply(self, case: Case) -> Reply:
        return baseline_reply(case.grounding, case.claim, self.selector.contract)

    def _is_lacking(self, reply: Reply | None) -> bool:
        return reply is None or bool(reply.error and self.selector.model)

    def _lacks_a_free_reply(self, case: Case) -> bool:
        """A reply that was recorded and not narrowed is a free one already."""
        answer = self.answers[case.id]
        is_narrowed = self._is_lacking(answer.reply) or bool(answer.reply and answer.reply.narrowed)
        return bool(self.selector.model) and is_narrowed and self._is_lacking(answer.free)


def _pairs(cases: Iterable[Case]) -> list[tuple[str, str]]:
    return [(case.grounding, case.claim) for case in cases]
