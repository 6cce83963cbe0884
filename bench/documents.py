"""How much groundings repeat one another: python bench/documents.py ROWS.jsonl ...

A row needs a `grounding`, so trajectories of any version will do, and so will real cases.

Method. Of the distinct groundings, 300 are drawn with a fixed seed. Their prose is every line that
is no row of a table, list or JSON. It is cut at full stops, and a piece is a sentence if it has at
least two words and ends in a full stop or a colon. Its skeleton is what is left when each number
becomes "#" and each run of capitalised words after the first word "N". A sentence repeats, or
shares its skeleton, if another of the 300 documents has the same. Both figures are shares of all
sentences. Names of items are in lower case, and so are part of a skeleton.
"""

import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

DOCUMENTS = 300
FEWEST_WORDS = 2

_ROW = re.compile(r"\s*[-|{\[\]]|.*\t|[^ ]*(?:[^;]*;[^ ]){2}")
_STOP = re.compile(r"(?<=[.?!]) +")
_NUMBER = re.compile(r"[$€£]?\d(?:[\d,.]*\d)?")
_NAME = re.compile(r"(?<= )[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*|^[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)+")


def sentences(grounding: str) -> list[str]:
    """The sentences of a grounding's prose."""
    lines = [line for line in grounding.splitlines() if not _ROW.match(line)]
    pieces = [piece.strip() for line in lines for piece in _STOP.split(line)]
    return [p for p in pieces if len(p.split()) >= FEWEST_WORDS and p.endswith((".", ":"))]


def skeleton(sentence: str) -> str:
    """A sentence without its numbers and proper names."""
    return _NAME.sub("N", _NUMBER.sub("#", sentence))


def shared(documents: list[list[str]], key: Callable[[str], str]) -> float:
    """The share of sentences whose key is also that of a sentence in another document."""
    keyed = [[key(sentence) for sentence in document] for document in documents]
    holders = Counter(found for document in keyed for found in set(document))
    return statistics.mean(holders[found] > 1 for document in keyed for found in document)


def read_groundings(files: list[Path]) -> list[str]:
    """The distinct groundings of some JSONL files, in order."""
    lines = (line for file in files for line in file.read_text(encoding="utf-8").split("\n"))
    return list(dict.fromkeys(json.loads(line)["grounding"] for line in lines if line))


def main(files: list[Path]) -> None:
    """Print the figures for a sample of the files' groundings."""
    groundings = read_groundings(files)
    sample = Random(0).sample(groundings, min(DOCUMENTS, len(groundings)))
    documents = [sentences(grounding) for grounding in sample]
    print(f"documents             {len(sample)} of {len(groundings)}")
    print(f"median characters     {statistics.median(map(len, sample)):.0f}")
    print(f"sentences             {sum(map(len, documents))}")
    print(f"share a skeleton      {shared(documents, skeleton):.1%}")
    print(f"repeat word for word  {shared(documents, str):.1%}")


if __name__ == "__main__":
    if sys.argv[1:] in ([], ["--help"]):
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
