import os
from pathlib import Path

import click

_FILE, _POSITIVE = click.Path(dir_okay=False, writable=True, path_type=Path), click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.argument("file")
@click.option(
    "--model",
    required=True,
    metavar="NAME",
    help="The teacher: a model, a folder, or a name at --endpoint.",
)
@click.option(
    "--endpoint",
    metavar="URL",
    help="An OpenAI-compatible server for --model. Key: $TOOLDEFER_API_KEY.",
)
@click.option(
    "--out", required=True, type=_FILE, help="Where the accepted rows go, as trajectories."
)
@click.option(
    "--rejects", type=_FILE, help="Where the other claims go.  [default: --out, as *.rejects.jsonl]"
)
@click.option(
    "--journal",
    type=_FILE,
    help="Keeps every reply, to resume.  [default: --out, as *.journal.jsonl]",
)
@click.option("--toolset", metavar="NAME|PATH", default="v1", help="The tools on offer.")
@click.option("--max-tokens", type=_POSITIVE, default=768, help="The teacher's longest reply.")
@click.option("--batch-size", type=_POSITIVE, default=16, help="Rows at a time, for a local model.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 1024),
    default=8,
    help="Requests at a time, for a server.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=120,
    help="Seconds for one request.",
)
@click.option(
    "--retries", type=click.IntRange(0, 20), default=3, help="Further tries after a server's fault."
)
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def label(
    file: str,
    model: str,
    endpoint: str | None,
    out: Path,
    rejects: Path | None,
    journal: Path | None,
    toolset: str,
    max_tokens: int,
    batch_size: int,
    concurrency: int,
    timeout: float,
    retries: int,
    as_json: bool,
) -> None:
    """Have a teacher model turn the claims in FILE into training rows.

    FILE is JSONL or CSV with grounding, claim and, where you know it, label.
    """
    from collections import Counter

    import msgspec

    from ..manifest.toolsets import load_toolset
    from ..runtime.labelling.teacher import label_claims, read_claims
    from ..runtime.models import Endpoint, Journal, LocalModel
    from ..source.canonical import canonical_json
    from ..source.errors import CheckError, InputError

    rejects, journal = (
        rejects or out.with_suffix(".rejects.jsonl"),
        journal or out.with_suffix(".journal.jsonl"),
    )
    if len({path.resolve() for path in (Path(file), out, rejects, journal)}) < 4:
        raise InputError("FILE, --out, --rejects and --journal must be four different files")
    contract, claims = load_toolset(toolset).contract, read_claims(file)
    key = os.environ.get("TOOLDEFER_API_KEY")
    teacher = (
        Endpoint(model, endpoint, key, concurrency, timeout, retries)
        if endpoint
        else LocalModel(model, batch_size)
    )
    try:
        for path in (out, rejects, journal):
            path.parent.mkdir(parents=True, exist_ok=True)
        done = label_claims(claims, teacher, contract, Journal(journal), max_tokens)
        reasons = Counter(reject.reason for reject in done.rejects)
        if reasons["model_error"] == done.primary_calls:
            raise CheckError(
                f"the teacher gave no reply, so nothing was written: {done.rejects[0].detail}"
            )
        for path, records in ((out, done.rows), (rejects, done.rejects)):
            path.write_bytes(msgspec.json.Encoder().encode_lines(records))
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from None
    if as_json:
        counts = {"claims": len(claims), "accepted": len(done.rows), "repaired": done.repaired}
        calls = {"primary_calls": done.primary_calls, "repair_calls": done.repair_calls}
        click.echo(
            canonical_json(
                counts | {"rejected": len(done.rejects), "reasons": dict(reasons)} | calls
            )
        )
    else:
        click.echo(
            f"accepted {len(done.rows):,} of {len(claims):,} claims, {done.repaired:,} after a repair: {out}"
        )
        click.echo(f"rejected {len(done.rejects):,}: {rejects}")
        for reason, count in reasons.most_common():
            click.echo(f"  {reason}: {count:,}")
        click.echo(f"primary calls: {done.primary_calls:,}; repair calls: {done.repair_calls:,}")
    if failed := reasons["model_error"] + reasons["repair_error"]:
        raise CheckError(
            f"{failed:,} of the calls got no reply; the same command asks for only those again"
        )
