import click


@click.command()
@click.argument("file", default="-")
def call(file: str) -> None:
    """Run a JSONL file of calls and print one result a line."""
    from ..source.canonical import canonical_json, strict_json
    from ..source.deterministic_tools import execute_tool_call
    from ..source.lines import read_lines

    for place, line in read_lines(file):
        try:
            result = execute_tool_call(strict_json(line))
        except ValueError as error:
            result = {"tool": None, "status": "error", "code": "invalid_call", "message": f"{place}: {error}"}
        click.echo(canonical_json(result).encode())
