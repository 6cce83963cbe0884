"""Ways in which a grounding changes on its way into someone's data."""

import csv
import io
import json
import re
from random import Random

MINUTES = (
    "The committee met again on day {} and heard from {} residents about the footbridge. "
    "Repairs were put at {:,} pounds, and the clerk was asked to seek another quotation."
)


def minutes(paragraphs, seed):
    rng = Random(seed)
    return "\n\n".join(
        MINUTES.format(rng.randint(1, 365), rng.randint(2, 99), rng.randint(100, 999_999))
        for _ in range(paragraphs)
    )


def with_tables(render):
    """A disguise that prints each Markdown table anew, from its rows of cells."""

    def table(found):
        lines = [line for line in found[0].splitlines() if not line.startswith("|--")]
        rows = [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]
        return render(rows) + "\n"

    return lambda text: re.sub(r"(?m)(?:^\|.*\|$\n?)+", table, text)


def piped(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows([re.sub(r"(?<=\d),(?=\d)", "", c) for c in row] for row in rows)
    return out.getvalue()


def as_records(rows):
    header = max(rows[:2], key=lambda row: sum(map(bool, row)))
    return json.dumps([list(zip(header, row, strict=False)) for row in rows[1:]])


def as_html(rows):
    return "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)


def shuffled(items):
    return Random(0).sample(items, len(items))


def edited(text):
    """Every tenth word is replaced, be it a figure or not."""
    words = text.split(" ")
    words[5::10] = ["thing"] * len(words[5::10])
    return " ".join(words)


def reordered(text):
    return "\n\n".join(reversed(text.split("\n\n")))


def embedded(text):
    return f"{minutes(150, 1)}\n\n{text}\n\n{minutes(150, 2)}"


DISGUISES = {
    "a line appended": lambda text: f"{text}\nSource: the company's own filings.",
    "a preface": lambda text: f"{minutes(2, 0)}\n\n{text}",
    "the last fifth cut": lambda text: text[: len(text) * 4 // 5],
    "the first half alone": lambda text: text[: len(text) // 2],
    "the second half alone": lambda text: text[len(text) // 2 :],
    "the longest paragraph alone": lambda text: max(text.split("\n\n"), key=len),
    "paragraphs reordered": reordered,
    "lines shuffled": lambda text: "\n".join(shuffled(text.splitlines())),
    "table rows reordered": with_tables(lambda rows: piped(rows[:1] + shuffled(rows[1:]))),
    "tables as CSV": with_tables(as_csv),
    "tables as JSON": with_tables(as_records),
    "tables as HTML": with_tables(as_html),
    "tables transposed": with_tables(lambda rows: piped(zip(*rows, strict=False))),
    "other separators": lambda text: re.sub(r"(?<=\d),(?=\d{3})", "", text) + " (restated)",
    "small edits": edited,
    "in a long document": embedded,
    "several at once": lambda text: embedded(edited(reordered(with_tables(as_csv)(text)))),
}
