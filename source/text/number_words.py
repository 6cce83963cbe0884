"""Numbers that are spelled out: "twenty-one", "five million", "naught point five"."""

import re
from collections.abc import Iterator

from .lexicon import NUMBER_WORDS, SCALES

SCALE_WORDS = SCALES
SMALL_WORDS = NUMBER_WORDS["small"]
_TENS = NUMBER_WORDS["tens"]
_VALUES = (
    {word: value for value, word in enumerate(SMALL_WORDS)}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS)}
    | {"naught": 0, "nought": 0}
)

_GAP = r"(?:\ {1,2}|-)"
_PART = (
    rf"(?:(?:{'|'.join(_TENS)})(?:{_GAP}(?:{'|'.join(SMALL_WORDS[1:10])}))?|{'|'.join(_VALUES)})\b"
)
_SCALE = rf"(?:{'|'.join(SCALE_WORDS)})\b"
_SPELLED = re.compile(
    rf"""
    \b(?P<minus>(?:minus|negative)\ )?
    (?P<whole>
        (?:{_PART}|a(?=\ {_SCALE}))
        (?:{_GAP}{_SCALE}(?:{_GAP}(?:and{_GAP})?{_PART})?){{0,10}}
    )
    (?:\ point(?P<fraction>(?:\ {_PART}){{1,12}})(?:\ (?P<scale>{_SCALE}))?)?
    (?P<percent>\ per\ ?cent\b)?
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def read_number_words(text: str) -> Iterator[tuple[int, int, str, int, bool]]:
    """Yield (start, end, plain decimal, scale, is a percentage) for each spelled number."""
    for match in _SPELLED.finditer(text):
        words = re.findall("[a-z]+", match["whole"].lower())
        scale = SCALE_WORDS[match["scale"].lower()] if match["scale"] else 1
        # "five million" keeps its scale apart, as "5 million" does.
        large = [word for word in words if SCALE_WORDS.get(word, 0) > 100]
        if large == words[-1:] and not match["fraction"]:
            scale = SCALE_WORDS[words.pop()]
        printed = str(_add_words(words))
        if match["fraction"]:
            parts = re.findall(_PART, match["fraction"].lower())
            printed += "." + "".join(str(_add_words(re.findall("[a-z]+", part))) for part in parts)
        yield (
            match.start(),
            match.end(),
            "-" + printed if match["minus"] else printed,
            scale,
            bool(match["percent"]),
        )


def _add_words(words: list[str]) -> int:
    total = current = 0
    for word in words:
        if word == "hundred":
            current = (current or 1) * 100
        elif word in SCALE_WORDS:
            total, current = total + (current or 1) * SCALE_WORDS[word], 0
        else:
            current += _VALUES.get(word, 0)
    return total + current
