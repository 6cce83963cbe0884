"""Binding claims on what one sentence says: an owner, a manager, a permit or a limit."""

from ...source.text.calls.findings import Unread
from ...source.text.frames import Frame, account_for
from ...source.text.lexicon import RELATIONS
from ...source.text.words import read_words
from ..reading import Fault
from .case import Case

OWNER = Frame("a claim on an owner", ("frame_note",), needs=("frame_owner",))
MANAGER = Frame("a claim on a manager", ("frame_note",), needs=("frame_manager",))


def sentence(case: Case, *arguments: str) -> str:
    """The sentence that holds these arguments, which must be about all that the claim names."""
    grounding = case.grounding
    spans = [case.reading.locate(argument)[1] for argument in arguments]
    start, end = grounding.sentence_at(spans[0].start)
    text = grounding.text[start:end].casefold()
    if not all(start <= span.start < end for span in spans):
        raise Fault(f"{' and '.join(arguments)} are not in one sentence")
    if not case.parts.names:
        raise Unread("the claim names nothing that a sentence could be about")
    for name in case.parts.names:
        is_there = start <= name.label[0] < end if name.label else name.text.casefold() in text
        if not is_there:
            raise Fault(
                f"{arguments[0]} is in a sentence that is not about {name.text!a}: {text!a}"
            )
    return text


def holder(case: Case, frame: Frame) -> None:
    """The sentence names the claim's site, and gives it the same kind of holder."""
    account_for(case.parts.outline, frame)
    text = sentence(case, "actual")
    (cue,) = frame.needs
    if not any(word.text in RELATIONS[cue] for word in read_words(text)):
        raise Fault(
            f"this is {frame.name}, and actual is in a sentence on something else: {text!a}"
        )


def term(case: Case) -> None:
    """A permit's first and last day, in that order."""
    sentence(case, "start", "end")
    if case.reading.spans["start"].start >= case.reading.spans["end"].start:
        raise Fault("start stands after end")
