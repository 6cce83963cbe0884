"""`release --review`. The decisions here are scripted."""

import json

import pytest
from tampering import copy_of, edit_manifest, model_labelled, repin, snapshot
from tooldefer.manifest.record import read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.canonical import encode_rows
from tooldefer.source.trajectory import SPLITS

RECIPE = 'train = 48\nvalidation = 24\nconfigs = ["sft"]\n[audit]\nrows = 24\n'


def rows_of(release, splits=SPLITS):
    return [row for split in splits for row in read_split(release, split)]


def decide(file, rows, verdict, **more):
    with file.open("a") as stream:
        for row in rows:
            print(
                json.dumps({"id": row.id, "verdict": verdict, "reviewer": "A <b>"} | more),
                file=stream,
            )
    return file


def rebuilt(run, release, review, out):
    result = run("release", release / "recipe.toml", "--review", review, "--out", out)
    assert result.exit_code == 0, result.output
    verified = run("verify", out, "--rebuild")
    assert verified.exit_code == 0, verified.output
    return out


@pytest.fixture(scope="module")
def first(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "r.toml").write_text(RECIPE)
    assert run("release", folder / "r.toml", "--out", folder / "release").exit_code == 0
    return folder / "release"


@pytest.fixture(scope="module")
def rejected(first):
    """A tool row, a defer row, a pair of twins, a validation row and an audit row."""
    rows = rows_of(first)
    return [rows[index] for index in (0, 11, 20, 21, 50, 80)]


@pytest.fixture(scope="module")
def second(run, first, rejected, tmp_path_factory):
    folder = tmp_path_factory.mktemp("second")
    decide(folder / "review.jsonl", rows_of(first)[:5], "accept")
    decide(folder / "review.jsonl", rejected, "reject", note="unclear")
    return rebuilt(run, first, folder / "review.jsonl", folder / "release")


def test_rejected_rows_give_way_to_their_like_and_all_others_stay(first, second, rejected):
    changed = [
        (old, new) for old, new in zip(rows_of(first), rows_of(second), strict=True) if old != new
    ]
    assert [old for old, _ in changed] == rejected[:5]
    for old, new in changed:
        assert (old.split, old.family, old.label) == (new.split, new.family, new.label)
    for file in second.rglob("*"):
        assert not (file.is_file() and rejected[0].claim.encode() in file.read_bytes()), file

    manifest = read_manifest(second)
    assert manifest.review.replaced == {old.id: new.id for old, new in changed}
    assert manifest.review.accepted == {"train": 4, "validation": 0, "audit": 0}
    assert manifest.review.errata == [rejected[5].id]
    assert manifest.audit_sha256 == read_manifest(first).audit_sha256
    assert not manifest.human_review_complete
    card = (second / "README.md").read_text()
    assert r"Reviewed by A \<b\>, who accepted 4 train" in card
    assert f"stay in it: `{rejected[5].id}`" in card


def test_a_reviewed_releases_recipe_gives_it_again(run, second, tmp_path):
    assert run("release", second / "recipe.toml", "--out", tmp_path / "out").exit_code == 0
    assert snapshot(tmp_path / "out") == snapshot(second)


def test_a_rejected_stand_in_gives_way_in_its_turn_and_no_other_moves(run, second, tmp_path):
    before = rows_of(second)
    review = tmp_path / "review.jsonl"
    review.write_bytes((second / "review.jsonl").read_bytes())
    after = rows_of(rebuilt(run, second, decide(review, [before[20]], "reject"), tmp_path / "out"))
    assert [index for index, row in enumerate(after) if row != before[index]] == [20]


def test_a_new_file_adds_to_the_review_that_a_release_ships(run, second, rejected, tmp_path):
    before = rows_of(second)
    one = decide(tmp_path / "one.jsonl", before[30:31], "reject")
    other = decide(tmp_path / "other.jsonl", before[31:32], "reject")
    options = ("--review", one, "--review", other, "--out", tmp_path / "out")
    assert run("release", second / "recipe.toml", *options).exit_code == 0
    after = rows_of(tmp_path / "out")
    assert [index for index, row in enumerate(after) if row != before[index]] == [30, 31]
    assert read_manifest(tmp_path / "out").review.errata == [rejected[5].id]


def test_a_row_that_is_accepted_after_all_returns_though_its_stand_in_was_rejected(
    run, first, second, tmp_path
):
    original, stand_in = rows_of(first)[0], rows_of(second)[0]
    review = decide(tmp_path / "review.jsonl", [stand_in], "reject")
    out = rebuilt(run, second, decide(review, [original], "accept"), tmp_path / "out")
    assert rows_of(out)[0] == original
    assert stand_in.id in read_manifest(out).review.left_out


def test_a_review_holds_when_cases_are_avoided_later(run, first, second, tmp_path):
    review = decide(tmp_path / "review.jsonl", rows_of(second)[11:12], "reject")
    cases = [{"claim": rows_of(first)[index].claim} for index in (1, 10, 20)]
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    options = ("--review", review, "--avoid", tmp_path / "cases.json", "--out", tmp_path / "out")
    result = run("release", second / "recipe.toml", *options)
    assert result.exit_code == 0, result.output
    assert run("verify", tmp_path / "out", "--rebuild").exit_code == 0
    rejected = {*read_manifest(second).review.left_out, rows_of(second)[11].id}
    assert set(read_manifest(tmp_path / "out").review.left_out) == rejected


def test_a_shared_audit_does_not_pass_off_a_review_of_other_rows(run, first, tmp_path):
    review = decide(tmp_path / "review.jsonl", rows_of(first), "accept")
    options = ("--review", review, "--seed", 1, "--out", tmp_path / "out")
    result = run("release", first / "recipe.toml", *options)
    assert (result.exit_code, "of other rows than" in result.stderr) == (2, True)


def test_a_build_says_which_decisions_had_no_effect(run, first, tmp_path):
    row, review = rows_of(first)[0], tmp_path / "review.jsonl"
    decide(review, [row], "reject")
    decide(review, [row], "accept", model="a-model")
    decide(review, [row], "accept", id="elsewhere")
    result = run("release", first / "recipe.toml", "--review", review, "--out", tmp_path / "out")
    assert f"keeps rows that a person rejected: {row.id}" in result.stderr
    assert "rows that are not here: elsewhere" in result.stderr


def test_the_labelled_file_stays_pinned_through_rounds_of_review(
    run, first, small_release, tmp_path
):
    def build(recipe, rows, verdict, out):
        review = decide(tmp_path / f"{out}.jsonl", rows, verdict)
        options = ("--parent", first, "--labelled", mine, "--review", review)
        return run("release", *recipe, *options, "--out", tmp_path / out)

    mine = tmp_path / "mine.jsonl"
    labelled = [model_labelled(row) for row in rows_of(small_release)[100:108] if row.result]
    mine.write_bytes(encode_rows(labelled))
    assert build([], labelled[:1], "reject", "one").exit_code == 0
    recipe = [tmp_path / "one/recipe.toml"]
    assert build(recipe, labelled[1:2], "reject", "two").exit_code == 0
    assert build(recipe, labelled[:1], "accept", "three").exit_code == 0
    mine.write_bytes(encode_rows(labelled[:-1]))
    assert "labelled file has drifted" in build(recipe, labelled[1:2], "reject", "four").stderr


def test_a_review_is_complete_only_when_a_person_has_accepted_every_row(run, first, tmp_path):
    def is_complete():
        return read_manifest(rebuilt(run, first, review, out)).human_review_complete

    review, out = tmp_path / "review.jsonl", tmp_path / "out"
    decide(review, rows_of(first), "accept")
    decide(review, rows_of(first)[:1], "reject")
    assert not is_complete()
    decide(review, rows_of(out)[:1], "accept", model="a-model")
    assert not is_complete()
    decide(review, rows_of(out)[:1], "accept")
    decide(review, rows_of(out)[1:2], "accept", model="a-model")
    assert is_complete()
    assert "`human_review_complete: true`" in (out / "README.md").read_text()


def test_the_card_bounds_the_error_rate_by_the_drawn_rows_alone(run, first, tmp_path):
    review, rows = tmp_path / "review.jsonl", rows_of(first)
    for place, row in enumerate(rows[:29], 1):
        decide(review, [row], "accept", draw={"seed": 0, "place": place, "among": 72})
    decide(review, rows[29:60], "accept")
    card = (rebuilt(run, first, review, tmp_path / "out") / "README.md").read_text()
    assert "Rejected: 0 of 29 train and validation rows drawn at random" in card
    # 1 - 0.05 ** (1 / 29) is 9.8145%, and a bound is rounded up.
    assert "at most 9.82% of the rows" in card


def test_a_review_of_other_rows_is_refused(run, first, rejected, tmp_path):
    review = decide(tmp_path / "review.jsonl", rejected, "reject")
    options = ("--review", review, "--seed", 1, "--out", tmp_path / "out")
    result = run("release", first / "recipe.toml", *options)
    assert (result.exit_code, (tmp_path / "out").exists()) == (2, False)
    assert "of other rows than this recipe gives" in result.stderr


@pytest.mark.parametrize(
    ("forge", "message"),
    [
        (lambda m: m.update(human_review_complete=True), "not what the review gives"),
        (lambda m: m["review"]["accepted"].update(train=48), "review.accepted is not"),
        (lambda m: m["review"].update(people=["Someone else"]), "review.people is not"),
        (lambda m: m["review"].update(errata=[]), "review.errata is not"),
        (lambda m: m["review"]["left_out"].pop(), "neither has nor left out"),
        (lambda m: m["review"]["left_out"].append(f"{0:016}-{0:08}"), "which nobody rejected"),
        (lambda m: m["review"].update(replaced={}), "its group has 1 more"),
        (
            lambda m: m["review"].update(
                sample={"rows": 299, "rejected": 0, "skipped": 0, "bound": 0.01}
            ),
            "review.sample is not",
        ),
        (lambda m: m.update(review=None), "do not go together"),
    ],
)
def test_a_forged_review_record_fails(run, second, tmp_path, forge, message):
    forged = copy_of(second, tmp_path)
    edit_manifest(forged, forge)
    result = run("verify", forged)
    assert (result.exit_code, message in result.stderr) == (1, True), result.stderr


def test_a_release_that_keeps_a_rejected_row_fails(run, second, tmp_path):
    forged, row = copy_of(second, tmp_path), rows_of(second)[30]
    repin(forged, "review.jsonl", decide(forged / "review.jsonl", [row], "reject").read_bytes())
    edit_manifest(forged, lambda manifest: manifest["review"]["errata"].append(row.id))
    assert f"rejects the train row {row.id}, but the release has it" in run("verify", forged).stderr


def test_an_overlay_keeps_its_parents_review_and_takes_one_of_its_own_rows(
    run, second, small_release, tmp_path
):
    labelled = [model_labelled(row) for row in rows_of(small_release)[100:106] if row.result]
    (tmp_path / "mine.jsonl").write_bytes(encode_rows(labelled))
    out = tmp_path / "out"
    overlay = ("release", "--parent", second, "--train", 8, "--labelled", tmp_path / "mine.jsonl")
    assert run(*overlay, "--out", out).exit_code == 0
    assert read_manifest(out).review == read_manifest(second).review

    added = rows_of(out, ["train"])[48:]
    review = decide(tmp_path / "review.jsonl", [added[1], labelled[0]], "reject")
    assert run(*overlay, "--review", review, "--out", out).exit_code == 0
    assert run("verify", out, "--rebuild").exit_code == 0
    kept = rows_of(out, ["train"])[48:]
    assert [row for row in added if row not in kept] == [added[1], labelled[0]]
    assert len(kept) == len(added) - 1

    decide(review, rows_of(second)[30:31], "reject")
    assert "it rejects rows of the parent" in run(*overlay, "--review", review, "--out", out).stderr
