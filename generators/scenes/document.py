"""What every scene has besides its figures: an organisation, and notes that no tool can check."""

from msgspec import Struct, field

from ..domain import Rule
from ..page import Mention
from ..quantity import Unit


class Holding(Struct):
    """A site and its owner or manager."""

    site: str
    holder: Mention


class Permit(Struct):
    """A site's permit and its dates, whose `units` are ordinals."""

    name: str
    site: str
    start: Mention
    end: Mention


class Limit(Struct):
    """A rule, and the figure above which it applies."""

    rule: Rule
    limit: Mention
    unit: Unit
    #: Where its sentence names the cases, and what follows for them.
    cases: Mention
    outcomes: Mention


class Degrees(Struct):
    """The temperature at which something is kept."""

    subject: str
    degrees: Mention
    celsius: bool
    #: Another reading that was as likely, for false claims.
    other: int


class Notes(Struct):
    """The notes that a document's narrative holds."""

    owners: list[Holding] = field(default_factory=list)
    managers: list[Holding] = field(default_factory=list)
    permit: Permit | None = None
    limit: Limit | None = None
    temperature: Degrees | None = None


class Document:
    """The part of a scene that families of every kind use."""

    grounding: str
    rendering: str
    domain: str
    unseen: tuple[str, ...] = ()
    org: str
    notes: Notes
    #: All in lower case, as text scraped for table corpora is; its claims are too.
    lowercase: bool = False
    #: Row labels such as "Europe", which a question can quote but which make no sentence's subject.
    bare_labels: frozenset[str] = frozenset()
