import click


@click.command()
@click.argument("file", default="-")
@click.option(
    "--toolset",
    default="v1",
    show_default=True,
    metavar="NAME|PATH",
    help="The toolset of the calls.",
)
def call(file: str, toolset: str) -> None:
    """Run a JSONL file of calls and print one result a line."""
    from ..source.canonical import canonical_json, strict_json
    from ..source.deterministic_tools import execute_tool_call
    from ..source.lines import read_lines

    execute = execute_tool_call
    if toolset != "v1":
        from ..manifest.toolsets import load_toolset

        execute = load_toolset(toolset).contract.execute
    for place, line in read_lines(file):
        try:
            result = execute(strict_json(line))
        except ValueError as error:
            result = {
                "tool": None,
                "status": "error",
                "code": "invalid_call",
                "message": f"{place}: {error}",
            }
        click.echo(canonical_json(result).encode())
