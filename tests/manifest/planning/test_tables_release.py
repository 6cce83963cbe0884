"""Releases that are grounded in a user's tables."""

import json
import shutil
from random import Random

import pytest
from openpyxl import Workbook
from tampering import copy_of, edit_manifest, repin, snapshot
from tooldefer.generators.tables.files import read_file
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split

SIZES = ("--train", 96, "--validation", 48)
ITEMS = ("Flour", "Bran", "Packaging", "Freight")


def cells(seed):
    rng = Random(seed)
    body = [[item, *(rng.randint(1100, 4900) for _ in range(3))] for item in ITEMS]
    total = ["Total costs", *(sum(row[at] for row in body) for at in (1, 2, 3))]
    return [["$ thousands", 2024, 2023, 2022], *body, total]


def write(path, seed, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in cells(seed)))


def on_tables(release, split):
    return [row for row in read_split(release, split) if row.origin.domain == "tables"]


def release_of(run, text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    sizes = ("--train", 400, "--validation", 0, "--tables-share", 1)
    assert (
        run("release", "--tables", tmp_path / "t.csv", *sizes, "--out", tmp_path / "out").exit_code
        == 0
    )
    return on_tables(tmp_path / "out", "train")


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-folder")
    for seed in range(4):
        write(folder / f"costs {seed}.csv", seed)
    write(folder / "tabs.tsv", 4, "\t")
    write(folder / "twin.csv", 4, ";")
    book = Workbook()
    for row in cells(5):
        book.active.append(row)
    book.save(folder / "book.xlsx")
    (folder / "german.csv").write_text("Posten;2023;2024\nMiete;1.204;1.388\n")
    return folder


@pytest.fixture(scope="module")
def built(run, tables, tmp_path_factory):
    out = tmp_path_factory.mktemp("tabled") / "release"
    result = run("release", "--tables", tables, *SIZES, "--out", out)
    assert result.exit_code == 0, result.output
    return out, result


def test_the_share_is_met_and_each_table_stays_in_one_split_outside_the_audit(built, small_release):
    out, _ = built
    train, validation = on_tables(out, "train"), on_tables(out, "validation")
    assert (len(train), len(validation)) == (24, 12)
    assert {row.grounding for row in train}.isdisjoint(row.grounding for row in validation)
    assert read_manifest(out).audit_sha256 == read_manifest(small_release).audit_sha256


def test_every_operand_is_a_cell_of_the_row_that_the_claim_names(run, tmp_path):
    table = cells(9)
    rows = release_of(run, "".join(",".join(map(str, row)) + "\n" for row in table), tmp_path)
    changes = [row for row in rows if row.family == "percent_change"]
    assert changes
    for row in changes:
        (line,) = (line for line in table[1:] if line[0].lower() in row.claim.lower())
        new, old = (line.index(int(row.call.arguments[key])) for key in ("new", "old"))
        assert table[0][old] < table[0][new]


def test_periods_are_not_counted_or_ranked_where_a_table_has_two_lengths_of_them(run, tmp_path):
    text = (
        ',"Three months ended June 30,",,"Six months ended June 30,",\n,2024,2023,2024,2023\n'
        "Product revenue,12410,11032,24118,21907\nService revenue,4377,3914,8520,7655\n"
    )
    rows = release_of(run, text, tmp_path)
    assert len(rows) > 20
    assert [
        row.claim
        for row in rows
        if row.family == "count" or row.origin.relation in ("highest", "lowest")
    ] == []


def test_the_user_is_told_what_is_skipped_and_what_is_published(built):
    out, result = built
    assert "skipped german.csv: cell B2, '1.204', may be thousands or a decimal" in result.stderr
    assert "skipped twin.csv: it has the same figures as tabs.tsv" in result.stderr
    assert "every visible cell of 6 tables" in result.stderr
    assert "6 of the publisher's own tables" in result.stdout
    assert "includes 6 of its publisher's own tables" in (out / "README.md").read_text()


def test_a_release_without_tables_does_not_mention_them(small_release):
    assert "own tables" not in (small_release / "README.md").read_text()
    assert "tables" not in (small_release / "recipe.toml").read_text()


def test_a_release_rebuilds_from_its_own_copies_and_holds_no_path(run, built, tmp_path):
    out = copy_of(built[0], tmp_path)
    assert not [
        path for path in out.rglob("*") if path.is_file() and b"private-folder" in path.read_bytes()
    ]
    assert run("verify", out, "--rebuild").exit_code == 0
    assert run("release", out / "recipe.toml", "--out", tmp_path / "again").exit_code == 0
    assert snapshot(tmp_path / "again") == snapshot(out)


def test_workers_and_file_names_do_not_change_the_rows(run, tables, tmp_path):
    renamed = tmp_path / "renamed"
    renamed.mkdir()
    for number, path in enumerate(sorted(tables.iterdir(), reverse=True)):
        shutil.copy(path, renamed / f"{number}{path.suffix}")
    (tmp_path / "r.toml").write_text(
        'shard_rows = 32\n[audit]\nrows = 16\n[tables]\npath = "renamed"\nshare = 0.4\n'
    )
    assert (
        run(
            "release", tmp_path / "r.toml", *SIZES, "--workers", 2, "--out", tmp_path / "a"
        ).exit_code
        == 0
    )
    assert (
        run(
            "release", tmp_path / "r.toml", *SIZES, "--tables", tables, "--out", tmp_path / "b"
        ).exit_code
        == 0
    )
    assert snapshot(tmp_path / "a/trajectories") == snapshot(tmp_path / "b/trajectories")
    assert on_tables(tmp_path / "a", "train")
    assert not on_tables(tmp_path / "a", "audit")


def test_a_changed_table_fails_its_pin(run, built, tmp_path):
    out = copy_of(built[0], tmp_path)
    path = next(path for path in read_manifest(out).table_files() if path.endswith(".csv"))
    repin(out, path, (out / path).read_bytes().replace(b"Flour", b"Sugar"))
    assert "tables_sha256 is not the digest" in run("verify", out).stderr
    assert (
        "set of tables has drifted"
        in run("release", out / "recipe.toml", "--out", tmp_path / "again").stderr
    )


def test_an_overlay_keeps_its_parents_tables_and_uses_only_new_ones(run, built, tables, tmp_path):
    parent, more, out = built[0], shutil.copytree(tables, tmp_path / "more"), tmp_path / "out"
    write(more / "new.csv", 6)
    result = run("release", "--parent", parent, "--tables", more, "--train", 48, "--out", out)
    assert "skipped tabs.tsv: the parent release already has" in result.stderr
    (new,) = read_file("new.csv", (more / "new.csv").read_bytes())
    assert {row.grounding for row in on_tables(out, "train")[24:]} == {
        new.table.windows[0].grounding
    }

    assert run("release", "--parent", out, "--train", 8, "--out", out).exit_code == 0
    assert len(read_manifest(out).table_files()) == 7
    assert run("verify", out, "--rebuild").exit_code == 0
    lost = next(iter(read_manifest(parent).table_files()))
    (out / lost).unlink()
    edit_manifest(out, lambda manifest: manifest["files"].pop(lost))
    assert "keeps its parent's tables" in run("verify", out).stderr


def test_a_share_that_cannot_be_met_is_reported(run, tables, tmp_path):
    options = ("--tables", tables / "tabs.tsv", "--tables-share", 1, "--json")
    result = run("release", *options, *SIZES, "--out", tmp_path / "out")
    assert "short of the 96 asked for: the family weights leave room for" in result.stderr
    assert "the only one is in train" in result.stderr
    assert json.loads(result.stdout)["tables"] == 1


def test_bad_requests_are_refused_before_anything_is_built(run, tables, built, tmp_path):
    foreign = copy_of(built[0], tmp_path) / "recipe.toml"
    foreign.write_text(foreign.read_text().replace('"tables"', json.dumps(str(tables))))
    for options, message in [
        (("--tables", tables / "german.csv"), "can be used\nskipped german.csv: cell B2"),
        (("--tables", tmp_path / "nowhere"), "no such file or folder"),
        (("--tables", tables, "--tables-share", 25), "give a fraction"),
        (("--tables", tables, "--tables-share", "nan"), "nan is not a share"),
        (("--tables-share", 0.5), "a share needs tables"),
        ((foreign,), "may only point at its own tables"),
        (("--tables", tables, "--push", "not a repo"), "not a repo"),
    ]:
        result = run("release", *options, "--out", tmp_path / "out")
        assert result.exit_code == 2
        assert message in result.stderr
        assert not (tmp_path / "out").exists()


def test_the_card_warns_that_the_full_prompt_exceeds_trls_default_length(small_release):
    assert (
        "longer than TRL's default `max_length` of 1,024"
        in (small_release / "README.md").read_text()
    )


def test_preview_shows_rows_on_each_table_in_turn(run, tables):
    result = run("preview", "--tables", tables, "--rows", 12, "--json")
    assert result.exit_code == 0, result.output
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["route"] == "tool" for row in rows].count(True) == 6
    assert {row["origin"]["domain"] for row in rows} == {"tables"}
    assert [row["grounding"] for row in rows[::2]] == [row["grounding"] for row in rows[1::2]]
    assert len({row["grounding"] for row in rows}) == 6
    assert "skipped german.csv" in result.stderr


def test_preview_says_when_tables_give_no_row(run, tables):
    for options, cause in (
        ((tables / "german.csv",), "may be thousands"),
        ((tables, "--family", "affine_conversion"), "nothing for these families"),
        (("",), "needs a file or a folder"),
    ):
        result = run("preview", "--tables", *options)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr


def monthly(years, seed=0):
    rng = Random(seed)
    lines = [
        f"{shop},{year}-{month:02},{rng.randint(1100, 9900)}\n"
        for shop in ("Harbour", "Station", "Old Town")
        for year in years
        for month in range(1, 13)
    ]
    return "shop,month,net_sales\n" + "".join(lines)


def body_rows(rows):
    return {line for row in rows for line in row.grounding.splitlines()[2:]}


def test_a_lone_large_table_is_shared_out_by_rows_that_do_not_overlap(run, tmp_path):
    (tmp_path / "t.csv").write_text(monthly(range(2020, 2024)))
    result = run("release", "--tables", tmp_path / "t.csv", *SIZES, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    train, validation = (on_tables(tmp_path / "out", split) for split in ("train", "validation"))
    assert len({row.grounding for row in train}) > 1
    assert validation
    assert body_rows(train).isdisjoint(body_rows(validation))


def test_two_editions_of_a_large_table_share_no_grounding_between_splits(run, tmp_path):
    folder, text = tmp_path / "in", monthly(range(2020, 2024))
    folder.mkdir()
    (folder / "first.csv").write_text(text)
    (folder / "revised.csv").write_text(text[:-5] + "1000\n")
    result = run("release", "--tables", folder, *SIZES, "--out", tmp_path / "out")
    assert result.exit_code == 0, result.output
    train, validation = (on_tables(tmp_path / "out", split) for split in ("train", "validation"))
    assert body_rows(train + validation)
    assert {row.grounding for row in train}.isdisjoint(row.grounding for row in validation)


def test_all_windows_of_a_table_stay_in_one_split(run, tmp_path):
    (tmp_path / "in").mkdir()
    for year in (2010, 2020):
        (tmp_path / f"in/{year}.csv").write_text(monthly(range(year, year + 3), seed=year))
    assert (
        run("release", "--tables", tmp_path / "in", *SIZES, "--out", tmp_path / "out").exit_code
        == 0
    )
    decades = [
        {line.split(" | ")[1][:3] for line in body_rows(on_tables(tmp_path / "out", split))}
        for split in ("train", "validation")
    ]
    assert sorted(map(sorted, decades)) == [["201"], ["202"]]


def test_a_document_that_copies_an_audit_grounding_stops_the_build(run, small_release, tmp_path):
    audit = read_split(small_release, "audit")
    texts = [row.grounding for row in audit if row.origin.rendering == "table"]
    text = next(
        text
        for text in texts
        if len(text) < 900 and [found.content for found in read_file("a.md", text.encode())] > [b""]
    )
    (tmp_path / "copy.md").write_text(text, "utf-8")
    result = run("release", "--tables", tmp_path / "copy.md", *SIZES, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "audit" in result.stderr
    assert not (tmp_path / "out").exists()


CORRECTING = """
[tables]
path = "gen.csv"
[[tables.columns]]
heading = "ng"
kind = "amount"
name = "net generation"
unit = "GWh"
"""


def test_a_recipe_corrects_a_column_and_the_release_rebuilds_with_it(run, tmp_path):
    (tmp_path / "gen.csv").write_text("year,ng\n2019,4101\n2020,4377\n2021,3980\n2022,4512\n")
    (tmp_path / "r.toml").write_text(CORRECTING)
    shown = run("preview", tmp_path / "r.toml", "--tables", tmp_path / "gen.csv")
    assert "(net generation (GWh)): amount in GWh, added over items and periods" in shown.stderr
    assert "column A (year): period, dates the rows" in shown.stderr

    out = tmp_path / "out"
    assert run("release", tmp_path / "r.toml", *SIZES, "--out", out).exit_code == 0
    assert all("net generation" in row.claim.lower() for row in on_tables(out, "train"))
    assert run("verify", out, "--rebuild").exit_code == 0
    assert run("release", out / "recipe.toml", "--out", tmp_path / "again").exit_code == 0
    assert snapshot(tmp_path / "again") == snapshot(out)

    (tmp_path / "r.toml").write_text(CORRECTING.replace('"ng"', '"gn"'))
    result = run("release", tmp_path / "r.toml", *SIZES, "--out", tmp_path / "other")
    assert result.exit_code == 2
    assert "has a column 'gn'" in result.stderr
