"""Load a release's plain configs with the installed `datasets`, and compare every row.

    python load_release.py RELEASE

It imports nothing of tooldefer, which an environment with an old `datasets` cannot hold.
"""

import json
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets

Row = dict[str, Any]

CONFIGS = ("sft", "prompt_completion", "preference")
SPLITS = ["train", "validation"]


def reply(call: Row) -> Row:
    """The assistant's message for a call."""
    text = json.dumps(call, ensure_ascii=False, separators=(",", ":"))
    return {"role": "assistant", "content": text}


def request(prompt: Row, row: Row) -> Row:
    """The user's message for a trajectory."""
    before, rest = prompt["user"].split("{grounding}")
    between, after = rest.split("{claim}")
    user = before + row["grounding"] + between + row["claim"] + after
    return {"role": "user", "content": prompt["system"].strip() + "\n\n" + user}


def expected_rows(release: Path, config: str, split: str) -> list[Row]:
    """What a config must hold, made from the trajectories and the prompt file."""
    manifest = json.loads((release / "manifest.json").read_bytes())
    prompt = tomllib.loads((release / manifest["prompt_file"]).read_text(encoding="utf-8"))
    files = sorted(release.glob(f"trajectories/{split}-*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    expected = []
    for row in rows:
        asked = request(prompt, row)
        target = reply(row["call"])
        if config == "sft":
            columns = {"messages": [asked, target]}
        elif config == "prompt_completion":
            columns = {"prompt": [asked], "completion": [target]}
        elif row["rejected"]:
            columns = {"prompt": [asked], "chosen": [target], "rejected": [reply(row["rejected"])]}
        else:
            continue
        expected.append(columns | {name: row[name] for name in ("id", "family", "route")})
    return expected


def main(release: Path) -> None:
    """Exit with a message at the first config that differs."""
    datasets.disable_progress_bars()
    with TemporaryDirectory() as cache:
        for config in CONFIGS:
            place = f"datasets {datasets.__version__}, {config}"
            loaded = datasets.load_dataset(str(release), config, cache_dir=cache)
            if list(loaded) != SPLITS:
                sys.exit(f"{place}: has the splits {list(loaded)}")
            for split in SPLITS:
                if list(loaded[split]) != expected_rows(release, config, split):
                    sys.exit(f"{place}: the rows of {split} are not those of the trajectories")
            print(f"{place}: {sum(loaded.num_rows.values()):,} rows equal the trajectories")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
