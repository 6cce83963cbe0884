"""Reading one dataset repository on the Hub."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from io import BytesIO
from typing import BinaryIO, NamedTuple

import msgspec
from huggingface_hub import HfApi, get_token, hf_hub_url
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils import (
    build_hf_headers,
    hf_raise_for_status,
    http_stream_backoff,
    httpx,
    validate_repo_id,
)

from ...source.errors import InputError
from ..record import MANIFEST, MAX_MANIFEST_BYTES
from .session import HubError, plain_errors

MAX_FILES = 100_000
_DOWNLOAD_TRIES = 3

Tree = dict[str, RepoFile]


class Head(NamedTuple):
    commit: str
    private: bool


class _Listing(msgspec.Struct):
    """What every version of the manifest has."""

    format_version: int
    registry_sha256: str
    files: dict[str, msgspec.Raw]


class Remote:
    def __init__(self, repo: str) -> None:
        try:
            validate_repo_id(repo)
            _namespace, _name = repo.split("/")
        except ValueError:
            raise InputError(
                f"{repo!r} is not a repository: write NS/NAME in letters, digits, - _ and ."
            ) from None
        self.repo = repo
        with plain_errors("read the Hub login", None):
            self.token = get_token()
        # The HTTP library would quote such a token in its own error and retry messages.
        if self.token and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError(
                "the Hub token holds a space or another character that no token has; copy it again"
            )
        self.api = HfApi(token=self.token)

    def trying(self, doing: str) -> AbstractContextManager[None]:
        return plain_errors(doing, self.token)

    def resolve(self, revision: str = "main") -> Head | None:
        """The commit that a revision names now, or None if the repository or the revision is not there."""
        try:
            with self.trying(f"read {self.repo}"):
                info = self.api.dataset_info(self.repo, revision=revision)
                if not info.sha or not re.fullmatch("[0-9a-f]{40,64}", info.sha):
                    raise ValueError("the Hub named no commit")
                return Head(info.sha, bool(info.private))
        except HubError as error:
            # To a stranger the Hub answers 401 for a repository that is missing, as for one that is private.
            if error.status == 404 or (error.status == 401 and not self.token):
                return None
            raise

    def tree(self, commit: str) -> Tree:
        files: Tree = {}
        with self.trying(f"list {self.repo}"):
            for entry in self.api.list_repo_tree(
                self.repo, recursive=True, revision=commit, repo_type="dataset"
            ):
                if isinstance(entry, RepoFile):
                    files[entry.path] = entry
                if len(files) > MAX_FILES:
                    raise InputError(
                        f"{self.repo} holds more than {MAX_FILES:,} files, so it is not a release"
                    )
        return files

    def release_files(self, commit: str, tree: Tree) -> set[str] | None:
        """The paths of the release at this commit, by its own manifest. None if it has no manifest of ours."""
        if MANIFEST not in tree or tree[MANIFEST].size > MAX_MANIFEST_BYTES:
            return None
        content = BytesIO()
        self.download(commit, tree[MANIFEST], content)
        try:
            return {MANIFEST, *msgspec.json.decode(content.getvalue(), type=_Listing).files}
        except (ValueError, RecursionError):
            return None

    def download(self, commit: str, file: RepoFile, into: BinaryIO) -> None:
        """The bytes that the Hub serves now. hf_hub_download would copy from the local cache, proving nothing."""
        with self.trying(f"download {file.path} from {self.repo}"):
            for tries in range(1, _DOWNLOAD_TRIES + 1):
                into.seek(0)
                try:
                    for chunk in self._chunks(commit, file.path):
                        if into.tell() + len(chunk) > file.size:
                            raise ValueError(
                                f"the Hub sent more than the {file.size:,} bytes that it lists"
                            )
                        into.write(chunk)
                    return
                except httpx.TransportError:
                    # The client has already repeated a request that never began to answer.
                    if tries == _DOWNLOAD_TRIES or not into.tell():
                        raise

    def _chunks(self, commit: str, path: str) -> Iterator[bytes]:
        url = hf_hub_url(self.repo, path, repo_type="dataset", revision=commit)
        with http_stream_backoff(
            "GET", url, headers=build_hf_headers(token=self.token)
        ) as response:
            hf_raise_for_status(response)
            yield from response.iter_bytes()
