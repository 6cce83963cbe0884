import click


@click.command()
@click.argument("recipe_file", metavar="[RECIPE]", required=False)
@click.option("--family", metavar="NAME", help="Show this family, each row beside its twin.")
@click.option(
    "--rows",
    type=click.IntRange(1, 10_000),
    default=6,
    show_default=True,
    help="Rounded up to whole pairs.",
)
@click.option("--seed", type=int, help="Another seed gives other rows.")
@click.option(
    "--toolset", metavar="NAME|PATH", help="The toolset. Without a RECIPE, its own recipe is used."
)
@click.option(
    "--tables", metavar="PATH", help="Show rows grounded in this CSV, TSV or xlsx file, or folder."
)
@click.option("--json", "as_json", is_flag=True, help="Print trajectories, one a line.")
def preview(
    recipe_file: str | None,
    family: str | None,
    rows: int,
    seed: int | None,
    toolset: str | None,
    as_json: bool,
    tables: str | None = None,
) -> None:
    """Generate a few train rows, for a person to read."""
    from functools import partial
    from itertools import groupby
    from os.path import expanduser
    from pathlib import Path

    from msgspec.structs import replace

    from ..manifest.planning.rows import only_families, plan_rows
    from ..manifest.planning.tables import sample_on_tables
    from ..manifest.recipe import checked, default_recipe, read_recipe
    from ..manifest.toolsets import load_toolset
    from ..source.canonical import canonical_json
    from ..source.errors import CheckError
    from ..validators.rows import check_row

    if tables == "":
        raise click.UsageError("--tables needs a file or a folder")
    recipe = read_recipe(Path(recipe_file)) if recipe_file else default_recipe(toolset or "v1")
    seed = recipe.seed if seed is None else seed
    # A plan for just a few rows would always take the first families.
    recipe = checked(
        replace(
            recipe,
            seed=seed,
            toolset=toolset or recipe.toolset,
            train=2 * max(rows, 48),
            group_rows=2,
        )
    )
    tools = load_toolset(recipe.toolset)
    if family:
        recipe = only_families(recipe, tools.catalog(), [family])
    if tables:
        made = sample_on_tables(expanduser(tables), recipe, tools, partial(click.echo, err=True))
    else:
        made = [
            row
            for plan in plan_rows(recipe, tools.catalog(), "train")
            for row in tools.make_shard(plan)
        ]
    shown = made[: rows + rows % 2]

    for _, group in groupby(shown, key=lambda row: row.group):
        for index, row in enumerate(group):
            if as_json:
                click.echo(canonical_json(row).encode())
                continue
            if not index:
                click.secho(
                    f"=== {' / '.join(filter(None, (row.origin.domain, row.origin.rendering, row.group)))}",
                    bold=True,
                )
                click.echo(f"{row.grounding}\n".encode())
            verdict = "supported" if row.label == "1" else "unsupported"
            click.secho(
                f"{row.route}: {row.family}, {verdict}",
                fg="green" if row.route == "tool" else "yellow",
            )
            result = f"  result  {canonical_json(row.result)}\n" if row.result else ""
            click.echo(
                f"  claim   {row.claim}\n  call    {canonical_json(row.call)}\n{result}".encode()
            )
    faults = [
        f"row {row.id}, family {row.family}: {fault}"
        for row in shown
        if (fault := check_row(row, tools.contract))
    ]
    if faults:
        raise CheckError("\n".join(faults))
