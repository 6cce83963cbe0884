"""manifest.json and its recipe, as types. Readers ignore the fields that they do not know."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from ..source.errors import CheckError, InputError
from ..source.trajectory import Route, Split
from .review.decisions import SampleRate

#: The format that is written. Every earlier one is read too.
FORMAT_VERSION = 2
MANIFEST = "manifest.json"
#: The folder of a release that holds the user's tables.
TABLES = "tables"
#: The decisions of its review, and the ids of the rows left out for repeating a case.
REVIEW = "review.jsonl"
AVOIDED = "avoided.txt"
MAX_MANIFEST_BYTES = 64_000_000
#: The widths, in characters, of the bins of the length histograms.
GROUNDING_BIN = 100
CLAIM_BIN = 20

Digest = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
RowId = Annotated[str, Meta(pattern=r"^[0-9a-f]{16}-[0-9a-f]{8}\Z")]
Count = Annotated[int, Meta(ge=0)]

_PATH_PART = re.compile(r"[^\x00-\x1f\\:/]{1,255}")


class AuditRecipe(Struct, frozen=True, omit_defaults=True):
    """Either the toolset's frozen audit, or `rows` generated from `seed`."""

    frozen: bool = False
    rows: int | None = None
    seed: int | None = None


class Weights(Struct, frozen=True, omit_defaults=True):
    """How often each family, domain and difficulty is drawn, by its name."""

    #: Whether the families' weights share out an overlay's new rows alone, and not the whole split.
    of_added_rows: bool = False
    families: dict[str, float] = field(default_factory=dict[str, float])
    domains: dict[str, float] = field(default_factory=dict[str, float])
    difficulty: dict[str, float] = field(default_factory=dict[str, float])


ColumnKind = Literal["amount", "level", "id", "period", "category"]


class ColumnRecipe(Struct, frozen=True, omit_defaults=True):
    """A correction of how the column with this heading is read, in the files that match."""

    heading: str
    file: str = "*"
    kind: ColumnKind | None = None
    name: str = ""
    unit: str = ""


class TablesRecipe(Struct, frozen=True, omit_defaults=True):
    """A file or folder of the user's tables, and the share of the rows that they ground."""

    path: str = ""
    share: float | None = None
    columns: tuple[ColumnRecipe, ...] = ()


class CardRecipe(Struct, frozen=True, omit_defaults=True):
    """What the publisher says of the dataset on its card."""

    name: str = ""
    version: str = ""
    #: NS/NAME on the Hub.
    repo: str = ""
    description: str = ""
    license: str = ""
    authors: tuple[str, ...] = ()
    citation: str = ""


class Pins(Struct, frozen=True, omit_defaults=True):
    """Hashes that a build must meet. An empty one is not pinned."""

    prompt_sha256: str = ""
    registry_sha256: str = ""
    audit_sha256: str = ""
    #: Of the parent's manifest, and of the model-labelled rows, in an overlay.
    parent_sha256: str = ""
    labelled_sha256: str = ""
    #: Of the table files that the release adds.
    tables_sha256: str = ""
    #: Of the files of cases that it avoids.
    avoid_sha256: str = ""


class Recipe(Struct, frozen=True):
    """All that a release depends on, besides the source. An overlay's sizes count its new rows."""

    seed: int = 42
    toolset: str = "v1"
    prompt: Literal["full", "compact"] = "full"
    train: int = 1408
    validation: int = 384
    group_rows: int = 8
    shard_rows: int = 4096
    #: The configs to write, the default first. None writes them all.
    configs: tuple[str, ...] | None = None
    #: The path of a review file or several, and those of files of cases that no row may repeat.
    review: str | tuple[str, ...] | None = None
    avoid: tuple[str, ...] | None = None
    card: CardRecipe = CardRecipe()
    audit: AuditRecipe = AuditRecipe()
    weights: Weights = field(default_factory=Weights)
    tables: TablesRecipe = TablesRecipe()
    pins: Pins = Pins()

    @property
    def review_files(self) -> tuple[str, ...]:
        """The paths of its review files. Where two differ on a row, the later one counts."""
        return (self.review,) if isinstance(self.review, str) else self.review or ()


class FileRecord(Struct, frozen=True):
    """The pin of one file: its hash and its size."""

    sha256: Digest
    bytes: Count


class FamilyCount(Struct, frozen=True):
    """The rows that a split has of one family."""

    route: Route
    #: Rows labelled "1", and rows labelled "0".
    supported: Count
    unsupported: Count

    @property
    def rows(self) -> int:
        """Its rows of both labels."""
        return self.supported + self.unsupported


class SplitRecord(Struct, frozen=True, kw_only=True):
    """What a split holds, in counts of rows."""

    rows: Count
    tool: Count
    defer: Count
    #: Distinct groundings.
    groups: Count
    #: The rows that a model labelled, and those whose call a user gave. All count everywhere here.
    model_labelled: Count
    user_given: Count = 0
    #: The rows whose numbers were shown to be the ones that their claims mean. The others are
    #: unread. A later reader may confirm more, so this is what `verify` must find at least.
    confirmed: Count = 0
    families: dict[str, FamilyCount]
    #: Rows by `origin.domain`, by `origin.rendering`, and by each entry of `origin.unseen`.
    domains: dict[str, int]
    renderings: dict[str, int]
    unseen: dict[str, int]
    #: Rows by length in characters; each key is the start of a bin.
    grounding_lengths: dict[int, int]
    claim_lengths: dict[int, int]


class GateRecord(Struct, frozen=True):
    """How well a simple classifier did at something that it should not be able to do."""

    name: str
    #: In words, such as "claim" and "label".
    sees: str
    predicts: str
    #: The held-out rows that were scored, and the accuracy with both classes weighted equally.
    rows: Count
    accuracy: float
    #: What the accuracy may be in truth, and what it may measure on this many rows.
    target: float
    bound: float


class SourceRecord(Struct, frozen=True):
    """The tooldefer that made the rows: its version, and the digest of its deciding files."""

    version: str
    digest: Digest


class Ancestor(Struct, frozen=True):
    """An earlier release whose rows this one keeps. Its manifest is under lineage/."""

    manifest_sha256: Digest
    version: str
    train: Count
    validation: Count


class ReviewRecord(Struct, frozen=True, kw_only=True):
    """What the decisions in review.jsonl say of a release. Each row's last decision counts."""

    people: list[str]
    models: list[str]
    #: The rows of each split that a person accepted, and the rows that a model did.
    accepted: dict[Split, Count]
    accepted_by_models: Count
    #: The rejected train and validation rows, and the stand-in of each that was generated.
    left_out: list[RowId]
    replaced: dict[RowId, RowId]
    #: The rejected audit rows, which stay.
    errata: list[RowId]
    #: The error rate of the randomly drawn rows, before any was replaced.
    sample: SampleRate | None


class LeftOut(Struct, frozen=True):
    """The rows that a build made and did not keep, by their ids."""

    #: Rejected in a review, and for each of the first rows in a place, the row that now fills it.
    rejected: list[str] = field(default_factory=list)
    replaced: dict[str, str] = field(default_factory=dict)
    #: Found to repeat a case that the recipe avoids.
    avoided: list[str] = field(default_factory=list)
    #: Not confirmed by the reader.
    redrawn: list[str] = field(default_factory=list)


class AvoidRecord(Struct, frozen=True):
    """The files of cases that a release's new rows avoid. It does not ship them."""

    files: list[Digest]
    #: How many rows it and its ancestors left out for that. avoided.txt has their ids.
    rows: Count


class Manifest(Struct, frozen=True, kw_only=True):
    """What a release holds, what made it and what was checked. It pins every other file."""

    format_version: int = FORMAT_VERSION
    #: The name of the toolset's contract.
    toolset: str
    prompt_sha256: Digest
    registry_sha256: Digest
    #: Of the audit's trajectory files, joined in name order.
    audit_sha256: Digest
    #: A string that stands beside every audit row, so that a corpus can be searched for it.
    audit_canary: str
    #: The prompt file's path in the release.
    prompt_file: str
    splits: dict[Split, SplitRecord]
    #: The splits of each config that `load_dataset` offers; the first is the default.
    configs: dict[str, list[Split]]
    recipe: Recipe
    source: SourceRecord
    pyarrow_version: str
    #: The version of each third-party package that the toolset names.
    packages: dict[str, str] = field(default_factory=dict[str, str])
    #: The SHA-256 of the parent's manifest, in an overlay.
    parent: Digest | None
    #: Every ancestor, oldest first.
    lineage: list[Ancestor]
    #: What each check that ran proves, by its name.
    checks: dict[str, str]
    gates: list[GateRecord]
    #: Families whose claims can never be supported, and which are exempt from label balance.
    always_false: list[str] = field(default_factory=list[str])
    #: True only when a person has accepted every row of every split.
    human_review_complete: bool = False
    review: ReviewRecord | None = None
    avoid: AvoidRecord | None = None
    #: The rare generated rows that the reader could not confirm, and that others replaced.
    redrawn: list[RowId] = field(default_factory=list)
    #: Every file but the manifest, by its POSIX path in the release.
    files: dict[str, FileRecord] = field(default_factory=dict[str, FileRecord])

    @property
    def version(self) -> str:
        """The card's version and the default tag: the recipe's, or else v1, v1.1 and so on."""
        return self.recipe.card.version or (f"v1.{len(self.lineage)}" if self.lineage else "v1")

    @property
    def holds_users_text(self) -> bool:
        """Whether it has its publisher's own tables or claims."""
        labelled = (split.model_labelled or split.user_given for split in self.splits.values())
        return bool(self.table_files()) or any(labelled)

    @property
    def license(self) -> str:
        """The data's licence. A publisher's own text gets none that they did not choose."""
        return self.recipe.card.license or ("" if self.holds_users_text else "apache-2.0")

    def trajectory_files(self, split: Split) -> list[str]:
        """The paths of a split's trajectory files, in the order of its rows."""
        pattern = re.compile(rf"trajectories/{split}-[0-9]{{5}}\.jsonl")
        return sorted(filter(pattern.fullmatch, self.files))

    def view_files(self, config: str) -> list[str]:
        """The paths of a config's parquet files, by split and then in the order of its rows."""
        return sorted(path for path in self.files if path.startswith(f"data/{config}/"))

    def table_files(self, parent: "Manifest | None" = None) -> dict[str, FileRecord]:
        """The user's tables; with a `parent`, only those that it lacks."""
        paths = self.files.keys() - (parent.files.keys() if parent else ())
        return {path: self.files[path] for path in sorted(paths) if path.startswith(f"{TABLES}/")}


def encode_manifest(manifest: Manifest) -> bytes:
    """The bytes of manifest.json."""
    return msgspec.json.format(msgspec.json.encode(manifest), indent=2) + b"\n"


def decode_manifest(content: bytes, place: str = MANIFEST) -> Manifest:
    """Raises CheckError unless this is a manifest whose paths all stay inside its folder."""
    try:
        version = msgspec.json.decode(content, type=_Version).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise CheckError(
                f"{place}: format_version {version} is not one that this tooldefer reads; "
                "upgrade it"
            )
        manifest = msgspec.json.decode(content, type=Manifest)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise CheckError(f"{place}: not a tooldefer manifest: {error}") from None
    outside = [path for path in (*manifest.files, manifest.prompt_file) if not _is_inside(path)]
    if outside:
        raise CheckError(
            f"{place}: the path {outside[0][:200]!a} does not name a file inside the release"
        )
    return manifest


def read_manifest(folder: Path) -> Manifest:
    """A release's manifest, unverified.

    Raises InputError if the folder has none, and CheckError if it is malformed.
    """
    return decode_manifest(manifest_bytes(folder), str(folder / MANIFEST))


def manifest_sha256(folder: Path) -> str:
    """The hash that names a release, since the manifest pins every other file."""
    return sha256(manifest_bytes(folder)).hexdigest()


def manifest_bytes(folder: Path) -> bytes:
    """A release's manifest as it is stored. Raises InputError if the folder has none."""
    path = folder / MANIFEST
    try:
        if path.is_symlink():
            raise CheckError(f"{path}: is a link, and a release holds plain files only")
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "no such folder"
            raise InputError(f"{folder}: not a release: {cause}")
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise CheckError(f"{path}: a manifest has at most {MAX_MANIFEST_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _is_inside(path: str) -> bool:
    parts = path.split("/")
    is_plain = all(_PATH_PART.fullmatch(part) and part.strip(". ") for part in parts)
    return is_plain and path != MANIFEST


class _Version(Struct):
    format_version: int
