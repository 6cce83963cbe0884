"""How a release in a folder differs from a tree on the Hub."""

import hashlib
import re
from pathlib import Path

from huggingface_hub import RepoFile
from msgspec import Struct

from ..record import MANIFEST, FileRecord, Manifest, manifest_bytes
from .remote import Tree

# What verify overlooks too. The Hub keeps its LFS rules in .gitattributes.
_LEFT_ALONE = re.compile(r"(?:^|/)(?:\.git|\.cache/|__pycache__/)")
_SHA256_DIGITS = 64


class Changes(Struct, frozen=True):
    """The paths that a push adds, replaces and removes. False if there are none."""

    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    @property
    def uploads(self) -> list[str]:
        """The paths whose content must be sent."""
        return self.added + self.changed

    def lines(self) -> list[str]:
        """One line a path, marked + for added, ~ for changed and - for removed."""
        return [
            *(f"+ {_printable(path)}" for path in self.added),
            *(f"~ {_printable(path)}" for path in self.changed),
            *(f"- {_printable(path)}" for path in self.removed),
        ]


class LocalRelease:
    """A verified folder, to be compared with trees on the Hub."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        content = manifest_bytes(folder)
        self.folder = folder
        self.manifest_sha256 = hashlib.sha256(content).hexdigest()
        manifest_pin = FileRecord(sha256=self.manifest_sha256, bytes=len(content))
        #: The pin of every file, the manifest's too, by path.
        self.files = manifest.files | {MANIFEST: manifest_pin}

    def sizes(self, paths: list[str]) -> dict[str, int]:
        """The size of each of these files, by path."""
        return {path: self.files[path].bytes for path in paths}

    def changes_to(self, tree: Tree) -> Changes:
        """What must change in `tree` for it to be this release."""
        only_here = self.files.keys() - tree.keys()
        in_both = self.files.keys() & tree.keys()
        only_there = tree.keys() - self.files.keys()
        return Changes(
            added=sorted(only_here),
            changed=sorted(path for path in in_both if not self._matches(tree[path])),
            removed=sorted(path for path in only_there if not _LEFT_ALONE.search(path)),
        )

    def _matches(self, file: RepoFile) -> bool:
        pin = self.files[file.path]
        if file.size != pin.bytes:
            return False
        if file.lfs:
            return file.lfs.sha256 == pin.sha256
        # Outside LFS the tree has only git's blob id, so the local bytes must tie that to the pin.
        content = (self.folder / file.path).read_bytes()
        if hashlib.sha256(content).hexdigest() != pin.sha256:
            return False
        algorithm = "sha256" if len(file.blob_id) == _SHA256_DIGITS else "sha1"
        blob = b"blob %d\0" % len(content) + content
        return hashlib.new(algorithm, blob).hexdigest() == file.blob_id


def _printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)
