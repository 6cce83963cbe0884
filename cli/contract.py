import click

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


@click.command()
@click.argument("file", default="-")
@click.option("--strict", is_flag=True, help="Exit 1 if any reply fails its contract.")
@click.option(
    "--json", is_flag=True, expose_value=False, help="The output is JSON with or without this."
)
def contract(file: str, strict: bool) -> None:
    """Say whether each reply has the form that its request asked for.

    FILE is JSONL of {messages, response, kind?, tools?, response_format?}. Without `kind`, the contract is detected.
    Prints one {status, kind, reason} a line.
    """
    from typing import Any

    import msgspec

    from ..source.canonical import canonical_json
    from ..source.errors import CheckError, InputError
    from ..source.lines import read_lines
    from ..validators.replies import Kind, detect_contract, verify_reply

    class Exchange(msgspec.Struct):
        messages: list[dict[str, Any]]
        response: Any
        kind: Kind | None = None
        tools: list[Any] | None = None
        tool_choice: Any = None
        response_format: dict[str, Any] | None = None

    failed, place = 0, ""
    for place, line in read_lines(file):
        try:
            exchange = msgspec.json.decode(line, type=Exchange)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(
                f"{place}: {error}; see `tooldefer contract --help` for what a line holds"
            ) from None
        # A misspelt role would hide its prompt, and the line would seem to have no contract.
        if any(message.get("role") not in _ROLES for message in exchange.messages):
            raise InputError(f"{place}: each message's role is one of {', '.join(_ROLES)}")
        kind = exchange.kind or detect_contract(msgspec.structs.asdict(exchange))
        outcome = verify_reply(kind, exchange.messages, exchange.response)
        failed += outcome.status == "failed"
        click.echo(canonical_json(outcome).encode())
    if strict and not place:
        raise InputError(f"{file}: holds no replies to check")
    if strict and failed:
        raise CheckError(f"replies that failed their contract: {failed}")
