"""Times whole processes side by side: releases, verifying, the peer, growth and start-up."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from measuring import Run, measure
from msgspec.structs import replace
from stages import print_stages
from tooldefer.manifest.recipe import AUDIT_ROWS, default_recipe, encode_recipe
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.trajectory import SPLITS

HERE = Path(__file__).parent
TOOLDEFER = Path(sys.executable).with_name("tooldefer")
PEER = ("reasoning-gym==0.1.25", "pyarrow")
START_UP_ROUNDS = 9


@dataclass(frozen=True)
class Bench:
    """The processes that are timed. Each prints its own line of the table."""

    scratch: Path
    #: Passed on to release and verify.
    options: tuple[object, ...]

    @property
    def out(self) -> Path:
        """The release that was built last."""
        return self.scratch / "release"

    def peer(self, rows: int, venv: Path) -> Run:
        """reasoning-gym, which writes one parquet file."""
        run = measure(peer_python(venv), HERE / "peer.py", rows, self.scratch / "peer.parquet")
        return show("peer", rows, run)

    def release(self, rows: int, configs: tuple[str, ...] | None = None) -> Run:
        """The default recipe at this size, with all its configs or only some."""
        shutil.rmtree(self.out, ignore_errors=True)
        recipe = self._recipe(rows, configs)
        run = measure(TOOLDEFER, "release", recipe, "--out", self.out, *self.options)
        return show(" ".join(["release", *(configs or ())]), rows, run)

    def verify(self, rows: int) -> Run:
        """Verify the last release."""
        return show("verify", rows, measure(TOOLDEFER, "verify", self.out, *self.options))

    def floor(self, rows: int) -> Run:
        """The last release again, from its ready-made rows."""
        again = self.scratch / "floor"
        command = (sys.executable, HERE / "floor.py", self.out, again, self._recipe(rows))
        run = measure(*command, *self.options)
        # Its card and manifest differ, as they count no row as confirmed.
        if data_files(again) != data_files(self.out):
            raise click.ClickException("floor.py made another release")
        shutil.rmtree(again)
        return show("floor", rows, run)

    def characters(self) -> int:
        """The length of the last release's groundings and claims."""
        rows = (row for split in SPLITS for row in read_split(self.out, split))
        return sum(len(row.grounding) + len(row.claim) for row in rows)

    def _recipe(self, rows: int, configs: tuple[str, ...] | None = None) -> Path:
        recipe = default_recipe()
        recipe = replace(recipe, train=rows - recipe.validation - AUDIT_ROWS, configs=configs)
        file = self.scratch / "recipe.toml"
        file.write_bytes(encode_recipe(recipe))
        return file


def data_files(release: Path) -> dict[str, str]:
    """The hash of each of a release's parquet files."""
    files = read_manifest(release).files
    return {path: files[path].sha256 for path in files if path.startswith("data/")}


def peer_python(venv: Path) -> Path:
    """The interpreter of the peer's own environment, which is made if it is missing."""
    python, stamp = venv / "bin/python", venv / "-".join(PEER)
    if not stamp.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
        stamp.touch()
    return python


def show(name: str, rows: int, run: Run) -> Run:
    """Print a process's line."""
    rates = f"{rows / run.wall:>13,.0f}{rows / run.cpu:>12,.0f}"
    seconds = f"{run.wall:>9.2f}{run.cpu:>9.2f}"
    print(f"{name:<12}{rows:>10,}{seconds}{rates}{run.megabytes:>9,.0f}", flush=True)
    return run


def show_ratio(name: str, over: Run, under: Run, factor: float = 1) -> None:
    """Print how many times as long one process took as another."""
    wall, cpu = factor * over.wall / under.wall, factor * over.cpu / under.cpu
    print(f"{name:<40}{wall:>9.2f}{cpu:>9.2f}")


def show_start_up() -> None:
    """Print the best start-up times, against the least that a click program could take."""
    commands = {
        "click": (sys.executable, "-c", "import click"),
        "--help": (TOOLDEFER, "--help"),
        "call": (TOOLDEFER, "call"),
    }
    best = dict.fromkeys(commands, float("inf"))
    for _ in range(START_UP_ROUNDS):
        for name, command in commands.items():
            best[name] = min(best[name], measure(*command, memory=False).wall)
    for name in ("--help", "call"):
        print(f"{f'start-up, {name} / import click':<40}{best[name] / best['click']:>9.2f}")


@click.command(context_settings={"show_default": True})
@click.option("--rows", default=200_000, help="Rows for release, verify and the peer.")
@click.option("--growth", nargs=2, type=int, default=(100_000, 1_000_000), help="0 0 skips it.")
@click.option("--workers", type=int, help="Passed on to release and verify.")
@click.option("--peer-venv", type=Path, default=HERE.parent / "build/peer", help="Made if missing.")
def main(rows: int, growth: tuple[int, int], workers: int | None, peer_venv: Path) -> None:
    """Print the figures of docs/figures.md for this machine."""
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    print(f"{'rows':>22}   wall s    CPU s  rows/wall s  rows/CPU s  peak MB")
    with TemporaryDirectory(prefix="tooldefer-bench-") as scratch:
        bench = Bench(Path(scratch), ("--workers", workers) if workers else ())
        peer = bench.peer(rows, peer_venv)
        sft_alone = bench.release(rows, ("sft",))
        release = bench.release(rows)
        verify = bench.verify(rows)
        floor = bench.floor(rows)
        text = bench.characters() / int(peer.output)
        sizes = [bench.release(size) for size in growth] if all(growth) else []

    print(f"\n{'ratio':<40}  by wall   by CPU")
    show_ratio("rows a second, release / peer", peer, release)
    show_ratio("rows a second, release sft / peer", peer, sft_alone)
    show_ratio("text a second, release / peer", peer, release, text)
    show_ratio("text a second, release sft / peer", peer, sft_alone, text)
    show_ratio("rows a second, floor / peer", peer, floor)
    show_ratio("speed, verify / release", release, verify)
    if sizes:
        show_ratio(f"time, {growth[1]:,} / {growth[0]:,} rows", sizes[1], sizes[0])
    show_start_up()
    print()
    print_stages()


if __name__ == "__main__":
    main()
