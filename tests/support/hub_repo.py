"""What the stand-in Hub stores, and the rules by which it takes a commit."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

ATTRIBUTES = ".gitattributes"
FIRST_ATTRIBUTES = b"*.parquet filter=lfs diff=lfs merge=lfs -text\n"


class Refusal(Exception):
    def __init__(self, status, message, code=None):
        headers = {"X-Error-Code": code} if code else {}
        self.reply = status, {"error": message}, headers


class Lfs(bytes):
    """The content of a file that is stored in LFS. Plain bytes are stored in git."""


@dataclass
class Rules:
    """The Hub's limits, and its choice of what is LFS. The defaults are the real ones."""

    request_bytes: int = 1_000_000_000
    commit_lfs_files: int = 25_000
    folder_entries: int = 10_000
    repository_files: int = 100_000
    #: A larger file is always LFS.
    inline_file_bytes: int = 10 * 2**20
    reads_attributes: bool = True

    def is_lfs(self, path, size, files):
        """Whether a branch that holds `files` takes this file through LFS."""
        if size > self.inline_file_bytes:
            return True
        if size == 0 or not self.reads_attributes:
            return False
        return has_lfs_attribute(path, files.get(ATTRIBUTES, b""))

    def check_tree(self, files):
        if len(files) > self.repository_files:
            raise Refusal(400, "too many files in the repository")
        entries = Counter(PurePosixPath(path).parent for path in [*files, *folders_of(files)])
        if max(entries.values()) > self.folder_entries:
            raise Refusal(400, "too many files in a folder")


def has_lfs_attribute(path, attributes):
    """As git reads it: a pattern with no slash is for the file's name, and the last line wins."""
    found = False
    for line in attributes.decode().splitlines():
        pattern, _, settings = line.partition(" ")
        subject = path if "/" in pattern else PurePosixPath(path).name
        if "filter" in settings and fnmatchcase(subject, pattern):
            found = "filter=lfs" in settings.split()
    return found


@dataclass
class PullRequest:
    title: str
    #: The commit of main that it began from, and its own latest.
    base: str
    head: str
    status: str = "draft"


@dataclass
class Repo:
    private: bool = False
    #: The files of every commit, on main or not.
    commits: dict = field(default_factory=dict)
    #: Every commit that main has been at, oldest first.
    history: list = field(default_factory=list)
    tags: dict = field(default_factory=dict)
    #: By reference, such as refs/pr/1.
    pulls: dict = field(default_factory=dict)

    def __post_init__(self):
        self.commit({ATTRIBUTES: FIRST_ATTRIBUTES})

    @property
    def head(self):
        return self.history[-1]

    def commit(self, files, branch="main"):
        commit = hashlib.sha1(b"commit %d" % len(self.commits)).hexdigest()
        self.commits[commit] = files
        if branch == "main":
            self.history.append(commit)
        else:
            self.pulls[branch].head = commit
        return commit

    def edit(self, changes):
        """Commit to main as another writer would."""
        files = dict(self.files())
        for path, content in changes.items():
            is_lfs = Rules().is_lfs(path, len(content), self.files())
            files[path] = Lfs(content) if is_lfs else content
        return self.commit(files)

    def merge(self, pull):
        """Apply to main what the pull request changed, unless main has changed that too."""
        base, theirs = self.commits[pull.base], self.commits[pull.head]
        files = dict(self.files())
        for path in base.keys() | theirs.keys():
            if base.get(path) == theirs.get(path):
                continue
            if base.get(path) != files.get(path):
                raise Refusal(409, f"conflict in {path}")
            if path in theirs:
                files[path] = theirs[path]
            else:
                del files[path]
        self.commit(files)
        pull.status = "merged"

    def resolve(self, revision):
        if revision in (None, "main"):
            return self.head
        if revision in self.pulls:
            return self.pulls[revision].head
        commit = self.tags.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, "Invalid rev id", "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]


# Every page of a listing describes every file.
@lru_cache(maxsize=4096, typed=True)
def content_id(content):
    """SHA-256 for an LFS file, and git's blob id for another."""
    if isinstance(content, Lfs):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def entry(path, content):
    described = {"type": "file", "path": path, "size": len(content), "oid": content_id(content)}
    if not isinstance(content, Lfs):
        return described
    lfs = {"oid": content_id(content), "size": len(content), "pointerSize": 130}
    pointer_id = hashlib.sha1(repr(lfs).encode()).hexdigest()
    return described | {"oid": pointer_id, "lfs": lfs}


def folders_of(files):
    return {str(folder) for path in files for folder in PurePosixPath(path).parents if folder.name}


def entries(files):
    """Every folder and file, as a listing describes them."""
    folders = [
        {"type": "directory", "path": folder, "oid": "0" * 40, "size": 0}
        for folder in sorted(folders_of(files))
    ]
    return folders + [entry(path, files[path]) for path in sorted(files)]
