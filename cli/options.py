"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

POSITIVE = click.IntRange(min=1)
OUTPUT_FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def json_option(help: str) -> Callable[[Command], Command]:
    """`--json`, passed as `as_json`."""
    return click.option("--json", "as_json", is_flag=True, help=help)


def toolset_option(help: str, default: str | None = None) -> Callable[[Command], Command]:
    """`--toolset`, a name or a path."""
    return click.option(
        "--toolset", default=default, show_default=True, metavar="NAME|PATH", help=help
    )


def tables_option(help: str) -> Callable[[Command], Command]:
    """`--tables`, which may not be empty, as it is when a script's variable is unset."""

    def refuse_empty(context: click.Context, option: click.Parameter, value: Any) -> Any:
        if value == "":
            raise click.UsageError("--tables needs a file or a folder")
        return value

    return click.option("--tables", metavar="PATH", callback=refuse_empty, help=help)


def refuse_both(workers: int | None, scheduler: str | None) -> None:
    """The two `shard_options` exclude each other."""
    if workers and scheduler:
        raise click.UsageError(
            "--workers starts processes here and --scheduler uses a cluster's: give one of them"
        )


#: Where the shards of a build or a verification run.
shard_options = _together(
    click.option(
        "--workers",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes.  [default: by size and cores]",
    ),
    click.option(
        "--scheduler", metavar="ADDRESS", help="Run the shards on this Dask scheduler's workers."
    ),
)

endpoint_option = click.option(
    "--endpoint",
    metavar="URL",
    help="An OpenAI-compatible server for --model. Key: $TOOLDEFER_API_KEY.",
)

#: How fast, and how patiently, a model is asked.
pace_options = _together(
    click.option(
        "--batch-size",
        type=POSITIVE,
        default=16,
        show_default=True,
        help="Rows at a time, for a local model that decodes freely.",
    ),
    click.option(
        "--concurrency",
        type=click.IntRange(1, 1024),
        default=8,
        show_default=True,
        help="Requests at a time, for a server.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 86400, min_open=True),
        default=120,
        show_default=True,
        help="Seconds for one request.",
    ),
    click.option(
        "--retries",
        type=click.IntRange(0, 20),
        default=3,
        show_default=True,
        help="Further tries after a server's fault.",
    ),
)

#: One option for each field of `ModelChoice`, but for `decoding`.
model_options = _together(
    click.option(
        "--model",
        metavar="NAME",
        help="The selector: a trained folder, a Hugging Face model, or a name at --endpoint.",
    ),
    endpoint_option,
    click.option(
        "--served-name",
        metavar="NAME",
        help="The name at --endpoint of the trained selector that --model names.",
    ),
    click.option(
        "--native-calls",
        is_flag=True,
        help="Send the tool schemas too, for a selector that was trained on tool_calls.",
    ),
    toolset_option("The tools on offer. [default: the selector's, else v1]"),
    click.option(
        "--prompt",
        type=click.Choice(["full", "compact"]),
        help="[default: the selector's or release's, else full]",
    ),
    click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        help="Let a call that the guard cannot read decide at this confidence; 0 lets all through. "
        "[default: the selector's]",
    ),
    click.option(
        "--max-tokens",
        type=POSITIVE,
        default=384,
        show_default=True,
        help="The longest reply of a selector that is served, or decodes freely.",
    ),
    click.option(
        "--verifier", metavar="NAME", help="The fallback: a chat model or a Hugging Face NLI model."
    ),
    click.option(
        "--verifier-endpoint",
        metavar="URL",
        help="A server for --verifier. Key: $TOOLDEFER_VERIFIER_API_KEY.",
    ),
    click.option(
        "--journal",
        metavar="FILE",
        help="Keep every reply here, so that a run resumes without repeating calls.",
    ),
    pace_options,
)


public_option = click.option(
    "--public",
    is_flag=True,
    help="Let a release with your own tables or claims go to a public repository.",
)
