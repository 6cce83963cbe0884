"""Writing a document around a scene's figures: its setting, and the place of its paragraphs."""

from collections.abc import Sequence

from ..chance import between, pick
from ..domain import choose_domain
from ..family import Setting
from ..names import Names
from ..page import Page
from .document import Document, Notes
from .passages import write

# The fewest and most remarks on a document's figures, by difficulty.
_REMARKS = {"easy": (0, 0), "medium": (1, 3), "hard": (4, 9)}


class Writer:
    """Draws a document's domain, names, difficulty and year, and wraps its body in prose."""

    def __init__(self, document: Document, setting: Setting) -> None:
        rng = self.rng = setting.rng
        self.document = document
        self.needs = setting.needs
        self.domain = choose_domain(setting)
        self.names = Names(setting)
        weights = setting.difficulty
        self.difficulty: str = rng.choices(list(weights), list(weights.values()))[0]
        self.year = between(rng, 2004, 2025)
        self.symbol = pick(rng, "$$$$$£€")
        self.page = Page()
        #: How many remarks its narrative may have.
        self.remarks = between(rng, *_REMARKS[self.difficulty])

        document.org = self.names.one_of(self.domain.organisations)
        document.domain = self.domain.name
        document.notes = Notes()
        if self.domain.split != "train":
            document.unseen += ("domain",)
        if self.names.unseen:
            document.unseen += ("names",)

    def sentence(self, passage: str, **slots: str) -> str:
        """One way to write a passage."""
        return write(self.rng, passage, **slots)

    def site(self) -> str:
        """One of the organisation's sites, and another each time."""
        return self.names.one_of(self.domain.sites)

    def paragraphs(self, remarks: list[str]) -> list[str]:
        """The remarks in order, one to three in a paragraph."""
        paragraphs: list[str] = []
        at = 0
        while at < len(remarks):
            count = between(self.rng, 1, 3)
            paragraphs.append(" ".join(remarks[at : at + count]))
            at += count
        return paragraphs

    def finish(
        self, heading: str, body: str, remarks: list[str], closing: Sequence[str] = ()
    ) -> None:
        """Set the document's grounding. The `closing` paragraphs come after all else."""
        paragraphs = self.paragraphs(remarks)
        layout = self.rng.random()
        if layout < 0.25:
            # Extracted reports often put all prose first, even between a table and its heading.
            blocks = [heading, *paragraphs, body]
        elif layout < 0.4:
            blocks = [*paragraphs[:1], heading, body, *paragraphs[1:]]
        else:
            blocks = [heading, body, *paragraphs]
        text = self.page.finish("\n\n".join([*blocks, *closing]))
        self.document.grounding = text.lower() if self.document.lowercase else text
