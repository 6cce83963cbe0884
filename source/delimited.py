"""The rows of a CSV or TSV file, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from .canonical import MAX_JSON_CHARACTERS

#: Figures and sentences hold commas, so the comma comes last.
SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 80_000
_EXCEL_DECLARATION = re.compile(r'"?sep=(.)"?(?=\r?\n)')
_QUOTED = re.compile(r'"[^"]*"')


class DelimitedError(ValueError):
    """Why a file cannot be read as rows. `line` is None where the whole file is at fault."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Delimited:
    """A file's text, and the character that separates its cells."""

    text: str
    separator: str

    def rows(self, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
        """Yield each row's first line, counted from 1, and its cells. Empty rows are kept.

        Raises DelimitedError for a stray or unclosed quote, unless `strict` is false.
        """
        csv.field_size_limit(MAX_JSON_CHARACTERS)
        reader = csv.reader(
            io.StringIO(self.text, newline=""),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=strict,
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise DelimitedError(str(error), line) from None


def read_delimited(content: bytes) -> Delimited:
    """Decode a file and find its separator. Raises DelimitedError if it is not UTF-8 text."""
    not_text = DelimitedError('not UTF-8 text; save it as "CSV UTF-8"')
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    if declared := _EXCEL_DECLARATION.match(text):
        return Delimited(text[declared.end() :], separator=declared[1])
    return Delimited(text, _commonest_separator(text))


def _commonest_separator(text: str) -> str:
    # csv.Sniffer wants equal counts on nearly all lines, which a title or a decimal comma upsets.
    unquoted = _QUOTED.sub("x", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in unquoted.splitlines() if line.strip()]
    for separator in SEPARATORS:
        split_lines = sum(separator in line for line in lines)
        if 2 * split_lines > len(lines):
            return separator
    return ","
