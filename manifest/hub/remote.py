"""One dataset repository on the Hub: its login, and reading its commits, trees and files."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from io import BytesIO
from typing import BinaryIO, NamedTuple

import msgspec
from huggingface_hub import HfApi, RepoFile, get_token, hf_hub_url
from huggingface_hub.utils import (
    build_hf_headers,
    hf_raise_for_status,
    http_stream_backoff,
    httpx,
    validate_repo_id,
)
from tenacity import Retrying, retry_if_exception, stop_after_attempt

from ...source.errors import InputError
from ..record import MANIFEST, MAX_MANIFEST_BYTES
from . import limits
from .errors import HubError, plain_errors

#: The files of one commit, by path.
Tree = dict[str, RepoFile]

_COMMIT_ID = re.compile("[0-9a-f]{40,64}")
_TOKEN = re.compile("[!-~]+")
_DOWNLOAD_TRIES = 3


class Head(NamedTuple):
    """The commit that a revision names, and whether its repository is private."""

    commit: str
    private: bool


class _Listing(msgspec.Struct):
    """What every version of the manifest has."""

    format_version: int
    registry_sha256: str
    files: dict[str, msgspec.Raw]


class Remote:
    """The dataset `NS/NAME`, as the user's login sees it. Making one sends it no request."""

    def __init__(self, repo: str) -> None:
        _check_name(repo)
        self.repo = repo
        self.token = _read_token()
        self.api = HfApi(token=self.token)

    def trying(self, doing: str) -> AbstractContextManager[None]:
        """A block in which a failure of the client becomes the HubError "could not DOING"."""
        return plain_errors(doing, self.token)

    def resolve(self, revision: str = "main") -> Head | None:
        """What a revision names now, or None if the repository or the revision is not there."""
        try:
            with self.trying(f"read {self.repo}"):
                info = self.api.dataset_info(self.repo, revision=revision)
                if not info.sha or not _COMMIT_ID.fullmatch(info.sha):
                    raise ValueError("the Hub named no commit")
                return Head(commit=info.sha, private=bool(info.private))
        except HubError as error:
            # To a stranger the Hub answers 401 for a missing repository, as for a private one.
            hidden = error.status == 401 and not self.token
            if error.status == 404 or hidden:
                return None
            raise

    def tree(self, commit: str) -> Tree:
        """Every file of a commit."""
        files: Tree = {}
        with self.trying(f"list {self.repo}"):
            entries = self.api.list_repo_tree(
                self.repo, recursive=True, revision=commit, repo_type="dataset"
            )
            for entry in entries:
                if isinstance(entry, RepoFile):
                    files[entry.path] = entry
                if len(files) > limits.REPOSITORY_FILES:
                    raise InputError(
                        f"{self.repo} holds more than {limits.REPOSITORY_FILES:,} files, "
                        "so it is not a release"
                    )
        return files

    def release_files(self, commit: str, tree: Tree) -> set[str] | None:
        """The paths that a commit's own manifest lists, or None if it has no manifest of ours."""
        if MANIFEST not in tree or tree[MANIFEST].size > MAX_MANIFEST_BYTES:
            return None
        content = self.read(commit, tree[MANIFEST])
        try:
            listing = msgspec.json.decode(content, type=_Listing)
        except (ValueError, RecursionError):
            return None
        return {MANIFEST, *listing.files}

    def read(self, commit: str, file: RepoFile) -> bytes:
        """The content of a small file."""
        content = BytesIO()
        self.download(commit, file, content)
        return content.getvalue()

    def download(self, commit: str, file: RepoFile, into: BinaryIO) -> None:
        """Write the bytes that the Hub serves now.

        hf_hub_download would copy them from the local cache, which proves nothing about the Hub.
        """

        def was_cut_short(error: BaseException) -> bool:
            # The client has already repeated a request that never began to answer.
            return isinstance(error, httpx.TransportError) and into.tell() > 0

        retrying = Retrying(
            retry=retry_if_exception(was_cut_short),
            stop=stop_after_attempt(_DOWNLOAD_TRIES),
            reraise=True,
        )
        with self.trying(f"download {file.path} from {self.repo}"):
            retrying(self._download_once, commit, file, into)

    def _download_once(self, commit: str, file: RepoFile, into: BinaryIO) -> None:
        into.seek(0)
        for chunk in self._chunks(commit, file.path):
            if into.tell() + len(chunk) > file.size:
                raise ValueError(f"the Hub sent more than the {file.size:,} bytes that it lists")
            into.write(chunk)

    def _chunks(self, commit: str, path: str) -> Iterator[bytes]:
        url = hf_hub_url(self.repo, path, repo_type="dataset", revision=commit)
        headers = build_hf_headers(token=self.token)
        with http_stream_backoff("GET", url, headers=headers) as response:
            hf_raise_for_status(response)
            yield from response.iter_bytes()


def _check_name(repo: str) -> None:
    problem = f"{repo!r} is not a repository: write NS/NAME in letters, digits, - _ and ."
    if "/" not in repo:
        raise InputError(problem)
    try:
        validate_repo_id(repo)
    except ValueError:
        raise InputError(problem) from None


def _read_token() -> str | None:
    with plain_errors("read the Hub login", token=None):
        token = get_token()
    # The HTTP library would quote such a token in its own error and retry messages.
    if token and not _TOKEN.fullmatch(token):
        raise InputError(
            "the Hub token holds a space or another character that no token has; copy it again"
        )
    return token
