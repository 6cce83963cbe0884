"""Making one shard, in any process: its rows, their checks, its views and its receipt."""

import os
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...generators.plan import ShardPlan
from ...source.canonical import encode_rows
from ...source.errors import CheckError, InputError
from ...source.trajectory import Split, Trajectory
from ..planning.refill import Unwanted, make_without
from ..record import FORMAT_VERSION, FileRecord, LeftOut
from ..sources import record_of
from ..stored import pinned_bytes
from ..toolsets import LoadedToolset
from ..verify.replay import UnconfirmedRows, check_rows, decode_shard
from ..verify.shards import Shard, summarise, trajectory_path
from ..views.columns import Shared
from ..views.configs import configs_named
from ..views.parquet import views_of

#: For every so many rows of a shard, those of one grounding may be unconfirmed and drawn again.
#: A rare gap in the reader must not stop a million rows, and a generator at fault passes this soon.
ROWS_FOR_A_REDRAW = 2000
_SEAL_BYTES = 32


class StoredRows(Struct, frozen=True):
    """A shard's trajectory file in another release."""

    folder: Path
    record: FileRecord
    rows: int


#: Where a shard's rows come from: a plan to generate, a trajectory file's bytes, or a release.
Source = ShardPlan | bytes | StoredRows


class MakeShard(Struct, frozen=True, kw_only=True):
    """The task that makes, checks and stores a shard."""

    #: Holds release/ and receipts/. Its name is a digest of the recipe and the source.
    work: Path
    split: Split
    name: str
    source: Source
    configs: tuple[str, ...]
    shared: Shared
    unwanted: Unwanted

    @property
    def rows(self) -> int:
        """How many rows the shard will have."""
        return self.source.count(b"\n") if isinstance(self.source, bytes) else self.source.rows

    def __call__(self, toolset: LoadedToolset) -> Shard:
        """Do the work, and leave a receipt."""
        if not self.work.is_dir():
            raise InputError(
                f"a worker cannot see {self.work}: workers need the output's folder at the same "
                "path"
            )
        content, rows, confirmed, left_out = self._checked_rows(toolset)

        files = {trajectory_path(self.name): content}
        configs = configs_named(self.configs, FORMAT_VERSION)
        for view in views_of(configs, self.name, rows, self.shared):
            files[view.path] = view.write()
        for path, stored in files.items():
            self._write(self.work / "release" / path, stored)

        records = {path: record_of(stored) for path, stored in files.items()}
        shard = summarise(self.split, self.name, records, rows, toolset.contract, confirmed)
        shard = replace(shard, left_out=left_out)
        body = msgspec.msgpack.encode(shard)
        self._write(self._receipt, self._seal(body) + body)
        return shard

    def finished(self) -> Shard | None:
        """The shard that an earlier run of this build left, if its receipt and files are whole."""
        try:
            receipt = self._receipt.read_bytes()
            seal, body = receipt[:_SEAL_BYTES], receipt[_SEAL_BYTES:]
            if seal != self._seal(body):
                return None
            shard = msgspec.msgpack.decode(body, type=Shard)
            for path, record in shard.files.items():
                pinned_bytes(self.work / "release", path, record)
        except (OSError, CheckError):
            return None
        return shard

    def _checked_rows(self, toolset: LoadedToolset) -> tuple[bytes, list[Trajectory], int, LeftOut]:
        """The trajectory file, its rows, how many of them are confirmed, and those left out."""
        is_new = isinstance(self.source, ShardPlan)
        most_redrawn = 0 if self.split == "audit" else self.rows // ROWS_FOR_A_REDRAW
        redrawn: set[str] = set()
        while True:
            unwanted = replace(self.unwanted, avoided=self.unwanted.avoided | redrawn)
            content, left_out = self._trajectories(toolset, unwanted)
            # What is proven is what a reader will get, not the objects that the generators made.
            rows = decode_shard(self.name, content)
            try:
                confirmed = check_rows(self.split, self.name, rows, toolset.contract, new=is_new)
            except UnconfirmedRows as error:
                redrawn.update(error.ids)
                groundings = {id.partition("-")[0] for id in redrawn}
                if not is_new or len(groundings) > most_redrawn:
                    raise
            else:
                avoided = [id for id in left_out.avoided if id not in redrawn]
                left_out = replace(left_out, avoided=avoided, redrawn=sorted(redrawn))
                return content, rows, confirmed, left_out

    def _trajectories(self, toolset: LoadedToolset, unwanted: Unwanted) -> tuple[bytes, LeftOut]:
        path = trajectory_path(self.name)
        if isinstance(self.source, bytes):
            return self.source, LeftOut()
        if isinstance(self.source, StoredRows):
            return pinned_bytes(self.source.folder, path, self.source.record), LeftOut()
        rows, left_out = make_without(toolset, self.source, unwanted)
        try:
            return encode_rows(rows), left_out
        except (TypeError, ValueError, OverflowError) as error:
            raise CheckError(
                f"{path}: a family of {toolset.contract.name} made a row that is not JSON: {error}"
            ) from None

    @property
    def _receipt(self) -> Path:
        return self.work / "receipts" / self.name

    def _seal(self, body: bytes) -> bytes:
        return sha256(f"{self.work.name}/{self.name}/".encode() + body).digest()

    def _write(self, path: Path, content: bytes) -> None:
        # A cluster may run one task twice at once, so a file only ever appears whole.
        draft = self.work / f"draft-{uuid4().hex}"
        draft.write_bytes(content)
        path.parent.mkdir(parents=True, exist_ok=True)
        os.replace(draft, path)
