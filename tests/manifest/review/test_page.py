import json
import resource
import shutil

import pytest
from reviewing import ReviewPage, serving
from tampering import repin
from tooldefer.manifest.review.decisions import Decision, encode_decisions, read_decisions
from tooldefer.manifest.stored import read_split

ANA = ("--reviewer", "ana")
MARKUP = "\"'></script></textarea><img src=x onerror=alert(1)>&amp; {{ 7 * 7 }}"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "review.jsonl"


@pytest.fixture(autouse=True)
def close_tabs(browser):
    yield
    for context in browser.contexts:
        context.close()


def verdicts(out):
    return [(decision.id, decision.verdict) for decision in read_decisions(out)]


def test_a_review_that_is_killed_half_way_resumes_and_rejects_a_row(browser, small_release, out):
    with serving(small_release, out, "--sample", 6) as server:
        page = ReviewPage(browser, server.address)
        assert page.row_id is None and "ships the name" in page.text("#sign")
        page.tab.keyboard.type("ana")
        page.press("Enter")
        accepted = page.accept(3)
        server.kill()
        [unsaved] = page.accept()
        assert page.row_id == unsaved and "the command has stopped" in page.text("#problem")
    assert verdicts(out) == [(id, "accept") for id in accepted]

    with serving(small_release, out, "--sample", 6, *ANA) as server:
        page = ReviewPage(browser, server.address)
        assert page.text("#progress") == "3 of 6 rows drawn at random"
        family = page.tab.get_attribute(".judged", "data-family")
        assert page.reject("a sum, as usual") == unsaved
        page.accept(2)
        assert "1 of 6 random rows rejected (16.67%)" in page.text("#end")
        worst = page.tab.locator("#end tr").nth(1).locator("td").all_inner_texts()
        assert (worst[0], worst[3]) == (family, "1")
        page.click("Finish")
        status, printed = server.outcome()
    assert status == 0 and "5 accepted and 1 rejected" in printed and "at most 58.2%" in printed
    assert json.loads(out.read_text().splitlines()[3]) == {
        "id": unsaved,
        "verdict": "reject",
        "reviewer": "ana",
        "note": "a sum, as usual",
        "draw": {"seed": 0, "place": 4, "among": 288},
    }


def test_skip_and_undo_leave_only_real_decisions_in_the_file(browser, small_release, out):
    with serving(small_release, out, "--sample", 3, *ANA) as server:
        page = ReviewPage(browser, server.address)
        skipped = page.press("s")
        second = page.reject("unsure")
        assert "counts 1 skipped as wrong" in page.text("#rate")
        page.press("u")
        assert (page.row_id, verdicts(out)) == (second, [])
        page.press("r")
        assert page.tab.input_value("[name=note]") == "unsure"
        page.press("Escape")
        page.press("u")
        assert page.press("s") == skipped

        page.tab.keyboard.down("a")
        page.wait()
        page.tab.keyboard.down("a")
        page.tab.keyboard.up("a")
        page.press("Control+a")
        assert verdicts(out) == [(second, "accept")]

        page.accept()
        assert "1 skipped, and still to judge" in page.text("#end")
        page.press("Enter")
        assert page.accept() == [skipped]
        assert "skipped" not in page.text("#end") and len(verdicts(out)) == 3


def test_a_full_disk_is_shown_and_the_row_stays_until_it_is_saved(browser, small_release, out):
    with serving(small_release, out, *ANA) as server:
        page = ReviewPage(browser, server.address)
        [first] = page.accept()
        saved = out.read_bytes()
        limit = (len(saved) + 20, resource.RLIM_INFINITY)
        before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limit)
        second = page.reject("kept")
        assert "is not saved" in page.text("#problem") and page.row_id == second
        assert out.read_bytes() == saved
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        page.press("Enter")
        assert not page.tab.is_visible("#problem")
    assert verdicts(out) == [(first, "accept"), (second, "reject")]
    assert read_decisions(out)[1].note == "kept"


def test_a_picked_row_is_shown_whole_beside_its_twin_at_any_width(browser, small_release, out):
    rows = list(read_split(small_release, "train"))
    row = next(row for row in rows if "old" in row.call.arguments and "\n|" in row.grounding)
    with serving(small_release, out, *ANA) as server:
        page = ReviewPage(browser, server.address)
        page.pick(family=row.family, text=row.id)
        assert page.row_id == row.id and "do not count" in page.text("#progress")
        assert page.tab.get_attribute(".twin", "data-id") == rows[rows.index(row) + 1].id
        shown = page.text(".judged")
        assert all(part in shown for part in (row.claim, row.call.name, row.result.actual))
        old = next(span for span in row.evidence if span.argument == "old")
        assert page.text(".grounding [data-role=old]") == row.grounding[old.start : old.end]
        judged, twin = (page.tab.locator(part).bounding_box() for part in (".judged", ".twin"))
        assert judged["y"] == twin["y"] and page.tab.locator(".grounding table").count()

        page.tab.set_viewport_size({"width": 375, "height": 700})
        assert page.tab.evaluate("document.documentElement.scrollWidth") == 375
        assert page.tab.locator("#verdicts").bounding_box()["y"] < 700
        page.click("Accept")
        page.click("Clear")
        assert page.text("#progress") == "0 of 288 rows drawn at random"
    assert read_decisions(out) == [Decision(row.id, "accept", "ana")]


def test_rows_names_and_notes_stay_text(browser, small_release, out, tmp_path):
    copy = shutil.copytree(small_release, tmp_path / "copy")
    path = "trajectories/train-00000.jsonl"
    first, *others = (copy / path).read_text().splitlines(keepends=True)
    row = json.loads(first) | {"claim": MARKUP, "grounding": f"| {MARKUP} |", "family": MARKUP}
    repin(copy, path, "".join([json.dumps(row), "\n", *others]).encode())
    out.write_bytes(encode_decisions([Decision(row["id"], "reject", MARKUP, MARKUP, model=MARKUP)]))
    with serving(copy, out, "--all", "--reviewer", MARKUP) as server:
        page = ReviewPage(browser, server.address)
        page.reject(MARKUP)
        page.press("u")
        page.pick(text=MARKUP)
        assert [page.text(part) for part in (".claim", "td", ".said b", ".said q")] == [MARKUP] * 4
        assert page.tab.locator("img, .twin").count() == 0
        assert page.tab.locator("script").count() == 1
