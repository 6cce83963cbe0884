"""`overlap`, and a recipe's `avoid`."""

import csv
import json
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tampering import copy_of, model_labelled, reworded, snapshot
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.canonical import encode_rows

SIZES = ("--train", 192, "--validation", 96)
UNRELATED = "The ferry carried 18,402 passengers in May and 21,977 in June, despite two storms."


def rows_of(release):
    return [*read_split(release, "train"), *read_split(release, "validation")]


def found(run, release, *files):
    result = run("overlap", release, *files, "--json")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == bool(lines), result.output
    return {line["id"]: line for line in lines}


@pytest.fixture(scope="module")
def leaked(small_release):
    """The rows on the release's longest grounding, and that text with a preface and reordered."""
    rows = rows_of(small_release)
    grounding = max((row.grounding for row in rows), key=len)
    text = "\n\n".join(["From our test set.", *reversed(grounding.split("\n\n"))])
    return {row.id for row in rows if row.grounding == grounding}, text


def save(path, records):
    if path.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(records))
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(record) + "\r\n" for record in records), "utf-8-sig")
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            rows = [["Our cases", ""], list(records[0]), *(record.values() for record in records)]
            csv.writer(stream, delimiter=";").writerows(rows)
    return path


@pytest.mark.parametrize("field", ["Grounding", "context"])
@pytest.mark.parametrize("suffix", [".jsonl", ".json", ".csv", ".parquet"])
def test_the_rows_that_nearly_repeat_a_case_are_found_in_any_file(
    run, small_release, leaked, tmp_path, suffix, field
):
    ids, text = leaked
    records = [{"question": "Is it so?", field: grounding} for grounding in (UNRELATED, text)]
    assert found(run, small_release, save(tmp_path / f"cases{suffix}", records)).keys() == ids


def test_a_case_is_found_inside_chat_messages_and_by_its_claim_alone(
    run, small_release, leaked, tmp_path
):
    ids, text = leaked
    row = rows_of(small_release)[0]
    records = [{"messages": [{"role": "user", "content": text}]}, {"claim": row.claim.upper()}]
    lines = found(run, small_release, save(tmp_path / "cases.jsonl", records))
    assert lines.keys() == ids | {row.id}
    assert (lines[row.id]["how"], lines[row.id]["case"][-14:]) == ("same claim", "/cases.jsonl:2")


def test_a_release_of_another_seed_is_no_overlap_but_for_its_audit(run, small_release, tmp_path):
    assert run("release", *SIZES, "--seed", 5, "--out", tmp_path / "other").exit_code == 0
    assert not found(run, small_release, tmp_path / "other")
    assert len(found(run, small_release, tmp_path / "other", "--audit")) == 256


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cases.jsonl", "\n", "holds no text"),
        ("cases.jsonl", '{"a": "b"}\n{', "cases.jsonl:2: not one JSON value"),
        ("cases.parquet", "PAR1", "cannot be read as parquet"),
        ("cases.docx", "x", "a file named *.jsonl"),
    ],
)
def test_cases_that_cannot_be_read_never_pass(run, small_release, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    result = run("overlap", small_release, tmp_path / name)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_avoid_replaces_the_repeating_rows_and_pins_the_file_without_shipping_it(
    run, small_release, leaked, tmp_path
):
    ids, text = leaked
    cases = save(tmp_path / "secret.jsonl", [{"grounding": text}, {"grounding": UNRELATED}])
    recipe = (small_release / "recipe.toml").read_text()
    (tmp_path / "r.toml").write_text('avoid = ["secret.jsonl"]\n' + recipe)
    out = tmp_path / "out"
    assert run("release", tmp_path / "r.toml", *SIZES, "--out", out).exit_code == 0
    assert not found(run, out, cases)
    pairs = list(zip(rows_of(small_release), rows_of(out), strict=True))
    assert {old.id for old, new in pairs if old != new} == ids
    assert all((old.family, old.label) == (new.family, new.label) for old, new in pairs)
    assert read_manifest(out).avoid.files == [sha256(cases.read_bytes()).hexdigest()]
    shipped = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"secret.jsonl" not in shipped and UNRELATED.encode() not in shipped

    again = ("release", out / "recipe.toml", "--out", tmp_path / "again")
    assert "so it needs --avoid" in run(*again).stderr
    assert run(*again, "--avoid", cases).exit_code == 0
    assert snapshot(tmp_path / "again") == snapshot(out)
    cases.unlink()
    assert run("verify", out, "--rebuild").exit_code == 0


@pytest.mark.parametrize("inside", ["", "trajectories/validation-00000.jsonl"])
def test_a_build_never_replaces_the_cases_that_it_avoids(run, small_release, tmp_path, inside):
    out = copy_of(small_release, tmp_path)
    result = run("release", *SIZES, "--avoid", out / inside, "--out", out)
    assert (result.exit_code, snapshot(out)) == (2, snapshot(small_release))


def test_an_overlay_drops_labelled_rows_that_repeat_a_case_and_refuses_a_parents(
    run, small_release, leaked, tmp_path
):
    deferred = next(row for row in rows_of(small_release) if row.family == "entity_field")
    rows = [
        model_labelled(reworded(deferred, grounding, "The service is run by the county."))
        for grounding in (f"{UNRELATED} It was a record.", "The bridge opened in spring.")
    ]
    (tmp_path / "mine.jsonl").write_bytes(encode_rows(rows))
    out = tmp_path / "out"
    overlay = (
        "release",
        "--parent",
        small_release,
        "--labelled",
        tmp_path / "mine.jsonl",
        "--out",
        out,
    )
    cases = save(tmp_path / "cases.jsonl", [{"grounding": UNRELATED}])
    assert run(*overlay, "--avoid", cases).exit_code == 0
    assert list(read_split(out, "train"))[192:] == rows[1:]

    result = run(*overlay, "--avoid", save(cases, [{"grounding": leaked[1]}]))
    assert (result.exit_code, "build the parent again" in result.stderr) == (1, True)
