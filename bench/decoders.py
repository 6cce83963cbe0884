"""Time a local selector's decoders: python bench/decoders.py SELECTOR CASES.jsonl [EVERY]

A case has `grounding` and `claim`. With EVERY, only each so-manyth case is asked. Loading the model
is not timed, and working out the schemas is.
"""

import json
import sys
import time
from dataclasses import replace
from pathlib import Path

from tooldefer.runtime.checking.selector import open_selector
from tooldefer.runtime.models import LocalModel

if __name__ == "__main__":
    name, file, *every = sys.argv[1:]
    lines = Path(file).read_text(encoding="utf-8").splitlines()[:: int(every[0]) if every else 1]
    pairs = [(case["grounding"], case["claim"]) for case in map(json.loads, lines)]
    narrowed = open_selector(LocalModel(name))
    narrowed.replies([("Sales were 4 and 5.", "They rose by 25%.")])
    selectors = {
        "free": replace(narrowed, narrowed=False),
        "narrowed": narrowed,
        "reading the prompts alone": replace(narrowed, narrowed=False, max_tokens=1),
    }
    for decoder, selector in selectors.items():
        started = time.perf_counter()
        selector.replies(pairs)
        rate = len(pairs) / (time.perf_counter() - started)
        print(f"{decoder}: {rate:.2f} claims a second, over {len(pairs)}", flush=True)
