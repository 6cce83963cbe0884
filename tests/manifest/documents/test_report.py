import pytest
from msgspec.structs import replace
from tooldefer.manifest.documents.report import render_report
from tooldefer.manifest.record import FamilyCount, read_manifest
from tooldefer.manifest.stored import read_split
from tooldefer.source.trajectory import Call, Evidence, Origin


@pytest.fixture(scope="module")
def manifest(small_release):
    return read_manifest(small_release)


@pytest.fixture(scope="module")
def rows(small_release):
    return (
        list(read_split(small_release, "train"))[:96]
        + list(read_split(small_release, "validation"))[:32]
    )


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page from a file. The test fails if it logs or asks for anything."""
    file, events = tmp_path / "report.html", []

    def open_page(html, **options):
        file.write_text(html, encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.on(
            "request", lambda request: request.url == file.as_uri() or events.append(request.url)
        )
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not events


def shown_ids(page):
    while page.locator("#more").is_visible():
        page.click("#more")
    return page.locator("article:visible .row .about").all_text_contents()


def test_the_page_depends_on_its_arguments_alone_and_leaves_out_audit_rows(
    small_release, manifest, rows
):
    audit = list(read_split(small_release, "audit"))
    assert render_report(manifest, audit[:8] + rows) == render_report(manifest, rows)
    built = (small_release / "report.html").read_text(encoding="utf-8")
    assert "<article" in built and not any(row.id in built for row in audit)


def test_the_built_page_shows_pins_checks_and_plots_that_add_up(show, small_release, manifest):
    page = show((small_release / "report.html").read_text(encoding="utf-8"))
    text = page.inner_text("main")
    assert all(
        pin in text
        for pin in (manifest.prompt_sha256, manifest.registry_sha256, manifest.audit_sha256)
    )
    assert all(proves in text for proves in manifest.checks.values())
    for plot, total in (("Tool families", 144), ("Reasons to defer", 144), ("Domains", 288)):
        assert (
            sum(
                map(
                    int,
                    page.locator(f"[aria-label='{plot}'] g text:last-child").all_text_contents(),
                )
            )
            == total
        )
    for plot in ("Grounding length", "Claim length"):
        titles = page.locator(f"[aria-label='{plot}'] title").all_text_contents()
        assert sum(int(title.split()[-2]) for title in titles) == 288


def test_twins_stand_side_by_side_with_their_evidence_highlighted(show, manifest, rows):
    page = show(render_report(manifest, rows))
    tool, defer = (
        page.locator(f"article .row.{route}").first.bounding_box() for route in ("tool", "defer")
    )
    assert tool["y"] == defer["y"] and tool["x"] < defer["x"]
    marks = page.locator("article").evaluate_all(
        "cards => cards.map(card => [...card.querySelectorAll('mark.tool')]"
        ".map(mark => mark.textContent).join(''))"
    )
    by_id = {row.id: row for row in rows}
    for id, marked in zip(shown_ids(page)[::2], marks, strict=True):
        row = by_id[id]
        places = {
            (span.field == "claim", at)
            for span in row.evidence
            for at in range(span.start, span.end)
        }
        assert marked == "".join(
            (row.grounding, row.claim)[claim][at] for claim, at in sorted(places)
        )
    assert any(marks)


def test_filters_combine_and_keep_twins_together(show, manifest, rows):
    page, twins = show(render_report(manifest, rows)), list(zip(rows[::2], rows[1::2], strict=True))
    assert page.locator("article:visible").count() == 5
    assert (
        len(
            {
                id.partition("-")[0]
                for id in page.locator("article:visible .row .about").all_text_contents()
            }
        )
        == 5
    )
    assert sorted(shown_ids(page)) == sorted(row.id for row in rows)

    wanted = next(row for row in rows if row.route == "defer" and row.label == "0")
    for name, value in (("family", wanted.family), ("label", "unsupported"), ("split", "train")):
        page.select_option(f"[name={name}]", value)
    fitting = [
        pair
        for pair in twins
        if (pair[1].family, pair[1].label, pair[1].split) == (wanted.family, "0", "train")
    ]
    assert sorted(shown_ids(page)) == sorted(row.id for pair in fitting for row in pair)

    page.fill("[name=text]", f" {wanted.id.upper()} ")
    page.press("[name=text]", "Enter")
    assert (
        shown_ids(page)[1:] == [wanted.id]
        and page.inner_text("output") == f"1 of {len(twins)} match"
    )


def test_without_scripts_every_row_shows_and_a_phone_needs_no_sideways_scrolling(
    show, manifest, rows
):
    html = render_report(manifest, rows)
    assert len(shown_ids(show(html, java_script_enabled=False))) == len(rows)
    page = show(html, viewport={"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_users_text_stays_text_even_where_evidence_cuts_through_it(show, manifest, rows):
    markup = "😀\"'></script></title><img src=x><script>alert(1)</script>&amp; {{ 7 * 7 }}"
    row = replace(
        rows[0],
        family=markup,
        grounding=f"{markup}\n| {markup} | 1 |",
        claim=markup,
        call=Call(markup, {markup: markup}),
        rejected=None,
        evidence=[
            Evidence(markup, "grounding", 1, 8),
            Evidence("b", "grounding", 6, 12),
            Evidence("c", "claim", 0, 999),
        ],
        origin=Origin(domain=markup, model=markup),
    )
    train = replace(
        manifest.splits["train"], families={markup: FamilyCount("tool", 1, 1)}, domains={markup: 2}
    )
    page = show(
        render_report(replace(manifest, toolset=markup, splits={"train": train}), [row, rows[1]])
    )
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    assert [
        page.locator(part).first.text_content().strip() for part in (".text", "td", ".claim")
    ] == [markup] * 3
    assert page.locator(".text").first.locator("mark").all_text_contents() == [
        markup[1:6],
        markup[6:8],
        markup[8:12],
    ]
    assert page.locator("article").count() == 2
    page.select_option("[name=family]", markup)
    assert shown_ids(page) == [f"{row.id} · labelled by {markup}"]
