"""Times whole processes side by side: a release, its verification, its floor, the peer, growth and start-up."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import click
import psutil
from stages import print_stages
from tooldefer.manifest.recipe import default_recipe
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.trajectory import SPLITS

HERE = Path(__file__).parent
TOOLDEFER = Path(sys.executable).with_name("tooldefer")
PEER = ("reasoning-gym==0.1.25", "pyarrow")


class Run(NamedTuple):
    wall: float
    cpu: float
    #: The most that all its processes held at once, sampled five times a second.
    megabytes: float
    output: str


def measure(*command: object, memory: bool = True) -> Run:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        before, start, peak = os.times(), time.perf_counter(), 0
        process = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2 if memory else None)
            with suppress(psutil.Error):
                if process.returncode is None:
                    root = psutil.Process(process.pid)
                    peak = max(
                        peak,
                        sum(
                            one.memory_info().rss for one in (root, *root.children(recursive=True))
                        ),
                    )
        wall, after = time.perf_counter() - start, os.times()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{errors.read()}")
        cpu = (
            after.children_user
            + after.children_system
            - before.children_user
            - before.children_system
        )
        return Run(wall, cpu, peak / 1e6, output.read())


def show(name: str, rows: int, run: Run) -> Run:
    figures = f"{run.wall:>9.2f}{run.cpu:>9.2f}{rows / run.wall:>13,.0f}{rows / run.cpu:>12,.0f}{run.megabytes:>9,.0f}"
    print(f"{name:<12}{rows:>10,}{figures}", flush=True)
    return run


def peer_python(venv: Path) -> Path:
    python, stamp = venv / "bin/python", venv / "-".join(PEER)
    if not stamp.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER], check=True)
        stamp.touch()
    return python


@click.command()
@click.option(
    "--rows", default=200_000, show_default=True, help="Rows for release, verify and the peer."
)
@click.option(
    "--growth",
    nargs=2,
    type=int,
    default=(100_000, 1_000_000),
    show_default=True,
    help="0 0 skips it.",
)
@click.option("--workers", type=int, help="Passed on to release and verify.")
@click.option(
    "--peer-venv", type=Path, default=HERE.parent / "build/peer", help="Made if it is missing."
)
def main(rows: int, growth: tuple[int, int], workers: int | None, peer_venv: Path) -> None:
    python, options = peer_python(peer_venv), ("--workers", workers) if workers else ()
    others = default_recipe().validation + 256
    with TemporaryDirectory(prefix="tooldefer-bench-") as scratch:
        out = Path(scratch, "release")

        def release(size: int) -> Run:
            shutil.rmtree(out, ignore_errors=True)
            run = measure(TOOLDEFER, "release", "--out", out, "--train", size - others, *options)
            return show(
                "release", sum(split.rows for split in read_manifest(out).splits.values()), run
            )

        print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
        print(
            f"{'':<12}{'rows':>10}{'wall s':>9}{'CPU s':>9}{'rows/wall s':>13}{'rows/CPU s':>12}{'peak MB':>9}"
        )
        peer = show(
            "peer", rows, measure(python, HERE / "peer.py", rows, Path(scratch, "peer.parquet"))
        )
        ours = release(rows)
        verify = show("verify", rows, measure(TOOLDEFER, "verify", out, *options))
        again = Path(scratch, "floor")
        floor = measure(
            sys.executable, HERE / "floor.py", out, again, "--train", rows - others, *options
        )
        if read_manifest(again) != read_manifest(out):
            raise click.ClickException("floor.py made another release")
        shutil.rmtree(again)
        show("floor", rows, floor)
        text = sum(
            len(row.grounding) + len(row.claim)
            for split in SPLITS
            for row in read_split(out, split)
        )
        ratios = [
            ("rows a second, release / peer", peer, ours, 1.0, "at least 0.5"),
            ("text a second, release / peer", peer, ours, text / int(peer.output), "at least 2"),
            ("rows a second, floor / peer", peer, floor, 1.0, ""),
            ("speed, verify / release", ours, verify, 1.0, "at least 1"),
        ]
        if all(growth):
            small, large = map(release, growth)
            ratios.append(
                (
                    f"time, {growth[1]:,} / {growth[0]:,} rows",
                    large,
                    small,
                    1.0,
                    f"at most {1.1 * growth[1] / growth[0]:.3g}",
                )
            )

    print(f"\n{'ratio':<36}{'by wall':>9}{'by CPU':>9}  target, by wall")
    for name, over, under, factor, target in ratios:
        print(
            f"{name:<36}{factor * over.wall / under.wall:>9.2f}{factor * over.cpu / under.cpu:>9.2f}  {target}"
        )
    starts = {
        "click": (sys.executable, "-c", "import click"),
        "--help": (TOOLDEFER, "--help"),
        "call": (TOOLDEFER, "call"),
    }
    rounds = [
        {name: measure(*command, memory=False).wall for name, command in starts.items()}
        for _ in range(9)
    ]
    best = {name: min(times[name] for times in rounds) for name in starts}
    for name in ("--help", "call"):
        print(
            f"{f'start-up, {name} / import click':<36}{best[name] / best['click']:>9.2f}{'':>9}  at most 3"
        )
    print()
    print_stages()


if __name__ == "__main__":
    main()
