"""Reading what a release holds. Nothing here verifies it: `verify_release` does."""

from collections.abc import Iterator
from pathlib import Path

from ..prompt.selector import Prompt, parse_prompt
from ..source.canonical import decode_row
from ..source.errors import CheckError
from ..source.lines import read_lines
from ..source.trajectory import Split, Trajectory
from .record import read_manifest


def read_split(folder: Path, split: Split) -> Iterator[Trajectory]:
    """A split's rows in order, one at a time. No other split's files are opened."""
    for path in read_manifest(folder).trajectory_files(split):
        for place, line in read_lines(plain_file(folder, path)):
            try:
                yield decode_row(line)
            except ValueError as error:
                raise CheckError(f"{place}: {error}") from None


def read_prompt(folder: Path) -> Prompt:
    """The prompt that the release's chat views were made with."""
    manifest = read_manifest(folder)
    prompt = parse_prompt(plain_file(folder, manifest.prompt_file).read_bytes(), manifest.prompt_file)
    if prompt.sha256 != manifest.prompt_sha256:
        raise CheckError(f"{manifest.prompt_file}: its hash is not the manifest's prompt_sha256")
    return prompt


def plain_file(folder: Path, path: str) -> Path:
    """A file that the manifest names, if it is there and no link leads to it."""
    file = folder / path
    if file.resolve() != folder.resolve() / path:
        raise CheckError(f"{path}: is behind a link, and a release holds plain files only")
    if not file.is_file():
        raise CheckError(f"{path}: missing")
    return file
