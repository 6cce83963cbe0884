import click


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--toolset",
    default="v1",
    show_default=True,
    metavar="NAME|PATH",
    help="The toolset of the rows.",
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print {place, id, fault} for each failing row."
)
def validate(files: tuple[str, ...], toolset: str, as_json: bool) -> None:
    """Run the row checks on trajectory JSONL, and name each row that fails."""
    import json

    from ..manifest.toolsets import load_toolset
    from ..source.canonical import decode_row, strict_json
    from ..source.errors import CheckError, InputError
    from ..source.lines import read_lines
    from ..validators.rows import check_row

    contract = load_toolset(toolset).contract
    rows = failed = 0
    for place, line in (line for file in files for line in read_lines(file)):
        rows += 1
        value = None
        try:
            value = strict_json(line)
            row = decode_row(line)
        except ValueError as error:
            fault = str(error)
        else:
            fault = check_row(row, contract)
        if fault:
            failed += 1
            id = (
                value.get("id")
                if isinstance(value, dict) and isinstance(value.get("id"), str)
                else None
            )
            named = f"{place} (row {id[:40]})" if id and id.isprintable() else place
            click.echo(
                json.dumps({"place": place, "id": id, "fault": fault})
                if as_json
                else f"{named}: {fault}"
            )
    if not rows:
        raise InputError(f"{', '.join(files)}: no rows to check")
    if failed:
        raise CheckError(f"{failed:,} of {rows:,} rows fail")
    click.echo(f"all {rows:,} rows pass", err=as_json)
