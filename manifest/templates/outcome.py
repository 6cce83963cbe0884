"""What the check of a chat template finds, and its text for people."""

from collections.abc import Iterator

from msgspec import Struct

_NAMED_IN_TEXT = 3


class Fault(Struct, frozen=True):
    """Something that the template does to some rows, with the id of the first."""

    what: str
    rows: int
    first: str


class ConfigReport(Struct, frozen=True):
    """What a model's template and tokenizer make of one config."""

    rows: int
    #: What makes the config unfit to train this model on, and what is only worth knowing.
    faults: list[Fault]
    notes: list[Fault]
    #: Tokens in a row, reply included. None if the template renders no row.
    median_tokens: int | None
    p99_tokens: int | None
    max_tokens: int | None
    #: How many rows are longer than the limit, and the ids of the first few.
    cut_off: int
    cut_off_ids: list[str]


class TokenizerReport(Struct, frozen=True):
    """Which configs a model can be trained on. `str` gives it as text."""

    tokenizer: str
    max_length: int
    configs: dict[str, ConfigReport]
    #: The configs in which every call survives and no row is cut off.
    usable: list[str]

    def __str__(self) -> str:
        width = max(map(len, ("config", *self.configs)))
        lines = [
            f"Tokens with {self.tokenizer}, over train and validation, at a limit of "
            f"{self.max_length:,}:",
            f"  {'config':{width}}      rows  median     p99     max  cut off  calls",
        ]
        for name, config in self.configs.items():
            lines.append(f"  {name:{width}}{_figures(config)}")
        for name, config in self.configs.items():
            lines += [f"{name}: {finding}" for finding in _findings(config)]
        lines.append(f"Usable as they are: {', '.join(self.usable) or 'none'}")
        return "\n".join(lines)


def _figures(config: ConfigReport) -> str:
    tokens = (config.median_tokens, config.p99_tokens, config.max_tokens)
    lengths = "".join(f"{'-':>8}" if length is None else f"{length:8,}" for length in tokens)
    verdict = "DO NOT USE" if config.faults else "survive"
    return f"{config.rows:10,}{lengths}{config.cut_off:9,}  {verdict}"


def _findings(config: ConfigReport) -> Iterator[str]:
    for fault in config.faults:
        yield f"{fault.what} ({fault.rows:,} rows, first {fault.first})"
    for note in config.notes:
        yield f"note: {note.what} ({note.rows:,} rows, first {note.first})"
    if config.cut_off and not config.faults:
        named = config.cut_off_ids[:_NAMED_IN_TEXT]
        if config.cut_off > _NAMED_IN_TEXT:
            named.append("…")
        rows = ", ".join(named)
        yield f"raise the limit to {config.max_tokens} to keep the whole reply of {rows}"
