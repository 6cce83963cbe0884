"""Near copies of the audit are found, and rows that only share its templates are not."""

from random import Random

import pytest
from disguises import DISGUISES, minutes
from msgspec.structs import replace
from tampering import copy_of, model_labelled, reworded, rows_in, store
from tooldefer.manifest.stored import read_split
from tooldefer.source.canonical import encode_rows
from tooldefer.source.trajectory import Origin
from tooldefer.validators.sets.copies import Copy, Index
from tooldefer.validators.sets.digests import SplitDigests, digest_rows
from tooldefer.validators.sets.fingerprints import fingerprint
from tooldefer.validators.sets.leakage import find_leaks
from tooldefer.validators.v1 import V1


@pytest.fixture(scope="module")
def splits(small_release):
    return {
        split: list(read_split(small_release, split)) for split in ("train", "validation", "audit")
    }


@pytest.fixture(scope="module")
def deferral(splits):
    """A deferred audit row, which has no operands to give it away, on a table and some prose."""
    return next(
        row
        for row in splits["audit"]
        if row.route == "defer" and row.origin.generator == "statement" and "|--" in row.grounding
    )


def leaks(splits):
    digests = {
        split: SplitDigests([(split, digest_rows(rows, V1))]) for split, rows in splits.items()
    }
    return list(find_leaks(digests))


def labelled(row, grounding):
    return model_labelled(reworded(row, grounding))


def generated(row, groundings, split):
    return [reworded(row, grounding, split=split) for grounding in groundings]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_labelled_row_on_a_disguised_audit_grounding_leaks(splits, deferral, disguise):
    # The added word keeps a mere change of layout from being found as the same words.
    row = labelled(deferral, DISGUISES[disguise](deferral.grounding) + " Unaudited.")
    [leak] = leaks(splits | {"train": [*splits["train"], row]})
    assert leak.startswith(f"train:193 (row {row.id}): leaks: a near copy")
    assert f"(row {deferral.group}-" in leak


@pytest.mark.parametrize("split", ["train", "validation"])
@pytest.mark.parametrize("generator", ["table", "statement", "a_scene_of_ones_own"])
def test_a_near_copy_leaks_from_every_source_of_rows(splits, deferral, split, generator):
    table = DISGUISES["the longest paragraph alone"](deferral.grounding)
    row = reworded(deferral, table, split=split, origin=Origin(generator=generator))
    [leak] = leaks(splits | {split: [row, *splits[split]]})
    assert leak.startswith(f"{split}:1 (row {row.id}): leaks: a near copy")


def test_many_copies_do_not_hide_one_another(splits, deferral):
    rows = [labelled(deferral, f"{deferral.grounding} Page {page}.") for page in range(50)]
    assert len(leaks(splits | {"train": splits["train"] + rows})) == 10


def test_rows_that_share_only_filler_with_the_audit_pass_even_as_labelled_rows(splits):
    rows = [model_labelled(row) for row in splits["train"]]
    everything = "\n\n".join({row.grounding: None for row in rows})
    rows.append(labelled(next(row for row in rows if row.route == "defer"), everything))
    assert leaks(splits | {"train": rows}) == []


def test_a_long_list_of_numbers_does_not_hold_the_audit_by_chance(splits, deferral):
    rng = Random(0)
    numbers = " ".join(str(rng.randint(1, 10 ** rng.randint(1, 3))) for _ in range(100_000))
    assert leaks(splits | {"train": [labelled(deferral, numbers)]}) == []


def test_a_table_of_small_numbers_is_found_in_another_layout_in_a_long_document(splits):
    row = next(row for row in splits["audit"] if "Backlot\t9\t9" in row.grounding)
    table = row.grounding[row.grounding.index("\t") :].replace("\t", " units, ")
    copy = labelled(row, DISGUISES["in a long document"](table))
    copy = replace(copy, route="defer")
    [leak] = leaks(splits | {"train": [copy]})
    assert f"(row {row.group}-" in leak


NAMES = ["Ada", "Bram", "Cleo", "Dev", "Edda", "Finn", "Gus", "Hana", "Ivo", "Juno", "Kit", "Lev"]
ROOMS = ["attic", "cellar", "porch", "pantry", "study", "yard", "loft", "shed", "hall", "barn"]
TERMS = (
    "Call 0161 496 0735 or write to PO Box 48213. Parcels up to 2,500 g cost 4.95, up to 7,500 g "
    "cost 8.45, and up to 31,500 g cost 17.25. Licence 88-41736 was issued under order 5512/37. "
    "We keep every parcel for a fortnight, after which it goes back to whoever sent it."
)
NARROW = {
    "short": lambda rng: f"The box weighs {rng.randint(1, 60)} kg, the tin {rng.randint(1, 60)}.",
    "no numbers": lambda rng: " ".join(
        f"{name} keeps the key of the {rng.choice(ROOMS)}." for name in rng.sample(NAMES, 7)
    ),
    "a fixed passage": lambda rng: f"{TERMS} Yours weighs {rng.randint(1, 9999)} g.",
    "single digits": lambda rng: "\n".join(f"{name} | {rng.randint(1, 5)}" for name in NAMES),
}


def narrow_splits(row, scene, size):
    rng = Random(0)
    texts = list({scene(rng): None for _ in range(size)})
    audit, train = texts[: size // 10], texts[size // 10 :]
    return {
        "train": generated(row, train, "train"),
        "validation": [],
        "audit": generated(row, audit, "audit"),
    }


@pytest.mark.parametrize("size", [10, 100, 2000])
@pytest.mark.parametrize("scene", NARROW)
def test_a_narrow_toolset_does_not_copy_its_own_audit(deferral, scene, size):
    assert leaks(narrow_splits(deferral, NARROW[scene], size)) == []


@pytest.mark.parametrize("scene", NARROW)
def test_a_narrow_toolsets_audit_is_still_found_inside_a_labelled_row(deferral, scene):
    splits = narrow_splits(deferral, NARROW[scene], 300)
    copy = labelled(deferral, f"{minutes(3, 0)} {splits['audit'][7].grounding} Filed.")
    [leak] = leaks(splits | {"train": [copy, *splits["train"]]})
    assert "at audit:8 " in leak


def test_a_generated_row_without_numbers_is_found_by_its_phrases(deferral):
    def keys(rng):
        keepers = ["".join(rng.sample(NAMES, 3)) for _ in range(6)]
        return " ".join(f"{keeper} has the {rng.choice(ROOMS)} key." for keeper in keepers)

    splits = narrow_splits(deferral, keys, 300)
    copy = replace(splits["audit"][7], split="train")
    [leak] = leaks(
        splits | {"train": [reworded(copy, f"{copy.grounding} Filed."), *splits["train"]]}
    )
    assert "at audit:8 " in leak


def test_an_overlay_with_a_near_copy_is_not_built(run, small_release, deferral, tmp_path):
    file = tmp_path / "labelled.jsonl"
    file.write_bytes(encode_rows([labelled(deferral, f"{deferral.grounding}\nEnd of page.")]))
    result = run("release", "--parent", small_release, "--labelled", file, "--out", tmp_path / "b")
    assert result.exit_code == 1
    assert "a near copy of its grounding" in result.output
    assert not (tmp_path / "b").exists()


def test_a_release_with_a_near_copy_does_not_verify(run, small_release, deferral, tmp_path):
    release = copy_of(small_release, tmp_path)
    copy = labelled(deferral, f"Page 4\n{deferral.grounding}")
    store(release, "train-00000", [*rows_in(release, "train-00000"), copy])
    result = run("verify", release)
    assert result.exit_code == 1
    assert "a near copy of its grounding" in result.output


def test_an_index_names_each_copy_and_its_original_across_parts_and_batches():
    pages = [minutes(12, seed) for seed in range(304)]
    index = Index([fingerprint(pages[:2]), fingerprint([]), fingerprint(["", *pages[2:4]])])
    texts = [pages[1][:900], *pages[4:], "", f"Draft\n{pages[3]}"]
    assert list(index.find(fingerprint(texts))) == [Copy(0, 1), Copy(302, 4)]
    assert list(Index([]).find(fingerprint(texts))) == []
