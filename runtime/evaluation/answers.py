"""What the models said of each case, and the file that `--save` writes and `--replies` reads."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from ...source.errors import InputError
from ...source.trajectory import Label
from ..checking.records import Recorded, as_label, read_records
from ..models import Reply


class Answer(msgspec.Struct):
    """What the selector and the verifier said of a case, as far as that is known."""

    reply: Reply | None = None
    #: What it wrote when it was left free, to set beside a narrowed `reply`.
    free: Reply | None = None
    fallback_label: Label | None = None
    #: Whether the verifier has had its say, since it may have failed to give a label.
    verified: bool = False

    def update(self, newer: "Answer") -> None:
        """Take over whatever `newer` knows."""
        if newer.reply:
            self.reply, self.free = newer.reply, newer.free
        if newer.verified:
            self.fallback_label = newer.fallback_label
            self.verified = True


class _SavedReply(Recorded, kw_only=True):
    error: str | None = None
    narrowed: bool = False

    def saved_reply(self) -> Reply | None:
        if reply := self.recorded_reply():
            return msgspec.structs.replace(reply, narrowed=self.narrowed)
        return Reply(error=self.error) if self.error else None


class _AnswerRecord(_SavedReply, kw_only=True):
    id: str | int
    verified: bool = False
    free: _SavedReply | None = None


def recorded_answer(record: Recorded) -> Answer:
    """The answer that a record's own fields give."""
    return Answer(
        reply=record.recorded_reply(),
        fallback_label=as_label(record.fallback_label),
        verified=record.fallback_label is not None,
    )


def read_answers(path: str | Path) -> dict[str, Answer]:
    """The answers in a file, by the ids of their cases."""
    answers: dict[str, Answer] = {}
    for place, record in read_records(path, _AnswerRecord):
        if str(record.id) in answers:
            raise InputError(f"{place}: the id {record.id!a} is used twice")
        answer = recorded_answer(record)
        answer.verified |= record.verified
        answer.reply = record.saved_reply()
        answer.free = record.free.saved_reply() if record.free else None
        answers[str(record.id)] = answer
    return answers


def encode_answers(answers: Mapping[str, Answer]) -> bytes:
    """The JSONL that `read_answers` reads."""
    records = [
        {"id": case_id, **_fields(answer)}
        for case_id, answer in answers.items()
        if answer.reply or answer.verified
    ]
    return msgspec.json.Encoder().encode_lines(records)


def _fields(answer: Answer) -> dict[str, object]:
    fields = _reply_fields(answer.reply) if answer.reply else {}
    if answer.free:
        fields["free"] = _reply_fields(answer.free)
    if answer.verified:
        fields["fallback_label"] = answer.fallback_label
        fields["verified"] = True
    return fields


def _reply_fields(reply: Reply) -> dict[str, object]:
    if reply.error:
        return {"error": reply.error}
    fields: dict[str, object] = {
        "reply": reply.message if reply.tool_calls else reply.content,
        "confidence": reply.confidence,
    }
    if reply.truncated:
        fields["truncated"] = True
    if reply.narrowed:
        fields["narrowed"] = True
    return fields
