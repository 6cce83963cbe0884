"""The review page as HTML, and what each of its keys asks of the session."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from ...source.errors import CheckError, InputError
from ..documents.pages import environment, policy_source, stylesheet
from ..stored import read_prompt
from .session import MAX_NAME_CHARACTERS, MAX_NOTE_CHARACTERS, Filters, Session, Step
from .standing import describe_rate

_FOLDER = Path(__file__).with_name("review_page")


class Action(Struct, frozen=True):
    """What the page sends."""

    name: Literal["accept", "reject", "skip", "undo", "revisit", "pick", "sign", "finish"]
    id: str = ""
    note: str = ""
    reviewer: str = ""
    filters: Filters = Filters()


class Page:
    """One session's page. `title` names the release."""

    def __init__(self, session: Session, title: str) -> None:
        self._session = session
        self._templates = environment(_FOLDER)
        style = stylesheet() + (_FOLDER / "controls.css").read_text(encoding="utf-8")
        script = (_FOLDER / "keys.js").read_text(encoding="utf-8")
        #: The content security policy: this script and this style, and nothing else.
        self.policy = (
            f"default-src 'none'; style-src {policy_source(style)}; "
            f"script-src {policy_source(script)}; connect-src 'self'; img-src data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        self._fixed = {
            "title": title,
            "style": style,
            "script": script,
            "prompt": read_prompt(session.index.folder),
            "session": session,
            "longest_name": MAX_NAME_CHARACTERS,
            "longest_note": MAX_NOTE_CHARACTERS,
        }

    def whole(self) -> str:
        """The document that a browser opens."""
        return self._render("review.html")

    def act(self, action: Action) -> str:
        """Carry out an action, and return the HTML that replaces the page's screen.

        Raises InputError or CheckError, with a message for the reviewer, if the page must stay.
        """
        session = self._session
        undone = None
        match action.name:
            case "accept" | "reject":
                session.decide(action.id, action.name, action.note)
            case "skip":
                session.skip(action.id)
            case "undo":
                undone = session.undo()
            case "revisit":
                session.revisit()
            case "pick":
                session.pick(action.filters)
            case "sign":
                session.sign(action.reviewer)
        try:
            return self._render("screen.html", undone, finished=action.name == "finish")
        except (InputError, CheckError) as error:
            raise CheckError(f"that was done, but no row can be shown: {error}") from None

    def _render(self, name: str, undone: Step | None = None, finished: bool = False) -> str:
        session = self._session
        position = None if finished else session.next_row()
        standing = session.standing()
        rate = standing.rate()
        return self._templates.get_template(name).render(
            self._fixed,
            twins=[] if position is None else session.index.with_twin(position),
            done=len(session.settled()),
            standing=standing,
            rate=describe_rate(rate) if rate else "",
            undone=undone,
            finished=finished,
        )
