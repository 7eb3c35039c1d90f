"""The page as Chromium renders it: its text, its pixels, and what the pointer finds."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.report.browser import chromium
from tests.report.traces import AWKWARD, early, original, profile, save
from tests.sim.graphs import graph, plan_of, slots, split
from tests.support import ROOT, require
from wfxform.api.report import report
from wfxform.model.trace import Span
from wfxform.sim.dag import simulate

PLAIN, EARLY = (0x5B, 0x93, 0xD3), (0x11, 0x99, 0x6F)
AXIS_S = 11 * 1.01


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. Afterwards, no page may have raised an error or asked for another file."""
    trouble, pages = [], []

    def show(sources=(), profiles=None, width=1200, context=None, **traces):
        path = tmp_path / "report.html"
        report([*sources, *save(tmp_path, **traces)], path, profiles=profiles)
        page = browser.new_page(viewport={"width": width, "height": 1400}, **context or {})
        pages.append(page)
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda ask: ask.url == path.as_uri() or trouble.append(ask.url))
        page.goto(path.as_uri())
        return page

    yield show
    for page in pages:
        page.close()
    assert trouble == []


def place(page, panel, row, share, down=0.5):
    """The point at `share` of the axis in a row."""
    canvas = page.locator(".panel").nth(panel).locator("canvas").bounding_box()
    label = page.locator(".panel").nth(panel).get_by_title(row, exact=True).bounding_box()
    return canvas["x"] + share * canvas["width"], label["y"] + down * label["height"]


def picture(page):
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def tip(page, point):
    page.mouse.move(*point)
    return page.locator("#tip").inner_text().splitlines() if page.is_visible("#tip") else None


def cells(page, rows):
    return [row.locator("td").all_inner_texts() for row in page.locator(rows).all()]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_answer_comes_first_and_needs_no_script(show):
    page = show(a=original(), b=early(), context={"java_script_enabled": False})
    assert page.inner_text("h1") == "With early start, the workflow finished 18.2% sooner"
    assert page.locator(".value").all_inner_texts() == ["11.00 s", "9.00 s", "18.2%", "1 of 1"]
    assert cells(page, "[data-run='1'] tbody tr") == [
        ["a", "", "2.00 s", "2.00 s"],
        ["merge", "", "4.00 s", "0.00 s"],
        ["plot", "", "1.00 s", "0.00 s"],
    ]


def test_both_runs_share_one_axis_and_blocked_time_differs_without_colour(show):
    page = show(a=original(), b=early())
    image = picture(page)
    grey = image.convert("L")

    def colour(panel, row, time_s):
        return image.getpixel(place(page, panel, row, time_s / AXIS_S, 0.3))

    def contrast(time_s):
        x, y = place(page, 1, "merge", time_s / AXIS_S)
        darkest, lightest = grey.crop((x - 8, y - 2, x + 8, y + 2)).getextrema()
        return lightest - darkest

    assert [colour(0, "merge", time_s) == PLAIN for time_s in (3.9, 4.1, 9.9, 10.1)] == [0, 1, 1, 0]
    assert [colour(1, "merge", time_s) == EARLY for time_s in (0.9, 1.1, 3.9, 4.1)] == [1, 0, 0, 1]
    assert [colour(panel, "plot", 8.5) == PLAIN for panel in (0, 1)] == [False, True]
    assert contrast(0.5) == 0
    assert contrast(1.5) > 30


def test_the_critical_path_is_drawn_through_its_tasks_and_can_be_hidden(show):
    page = show(a=original())
    on, off = (place(page, 0, "a", time_s / AXIS_S) for time_s in (3, 1.5))
    assert picture(page).getpixel(off) == PLAIN
    assert max(picture(page).getpixel(on)) < 80
    page.get_by_label("Critical path").uncheck()
    assert picture(page).getpixel(place(page, 0, "a", 3.5 / AXIS_S)) == PLAIN


def test_hover_tells_of_a_task_and_zoom_moves_both_timelines(show):
    page = show(a=original(), b=early())
    told = tip(page, place(page, 1, "merge", 1.5 / AXIS_S))
    assert (told[0], told[3:5]) == ("merge.start", ["At work 6.00 s", "Blocked 1.50 s, in 2 waits"])
    assert tip(page, place(page, 0, "a", 0.9)) is None
    page.mouse.move(*place(page, 1, "a", 1 / AXIS_S))
    page.mouse.down()
    page.mouse.move(*place(page, 1, "a", 3 / AXIS_S))
    page.mouse.up()
    assert [tip(page, place(page, 0, "a", share))[0] for share in (0.45, 0.55)] == ["a0", "a1"]
    page.click("#zoom-reset")
    assert tip(page, place(page, 0, "a", 0.9)) is None
    page.select_option("#grouping", "machine")
    assert tip(page, place(page, 0, "local", 10.5 / AXIS_S))[0] == "plot"


def test_a_reducers_reading_is_shown_from_the_run_and_from_its_profile(show):
    page = show(a=original(), b=early(), profiles=[profile()])
    assert cells(page, "#reducer-table tbody tr") == [
        ["merge", "adopted", "2", "2", "1.50 s", "42%", "6.00 s", "4.00 s"]
    ]
    in_run, in_profile = page.locator("#reducer figure > svg").all()
    waits, work = (
        in_run.locator(kind).evaluate("n => n.getBBox().width") for kind in (".blocked", ".early")
    )
    assert waits / work == pytest.approx(3 / 7.5, abs=0.01)
    in_profile.hover(position={"x": 200, "y": 50})
    assert page.inner_text("#tip").splitlines()[:2] == ["a1.out", "First touched after 2.50 s"]


def test_choosing_a_strategy_shows_its_runs_and_why_it_adopted_nothing(show):
    heft, fifo = ({"simulated": True, "strategy": name} for name in ("heft", "fifo"))
    late = early(reason="it waited too long", **fifo)
    page = show(h0=original(**heft), h1=early(**heft), f0=original(**fifo), f1=late)
    assert [row[:6] for row in cells(page, "#cases tbody tr")] == [
        ["heft", "", "11.00 s", "9.00 s", "18.2%", "1 of 1"],
        ["fifo", "", "11.00 s", "14.50 s", "−31.8%", "0 of 1"],
    ]
    page.get_by_role("button", name="fifo").click()
    assert page.locator("#paths h3:visible").all_inner_texts() == ["f0", "f1"]
    assert "not adopted: it waited too long" in page.inner_text("#reducer-table")
    assert "Early run, discarded" in page.inner_text("#legend")
    page.locator(".panel select").first.select_option("h1")
    assert page.locator(".panel h3 > span").all_inner_texts() == ["9.00 s", "14.50 s"]


@pytest.mark.parametrize("name", AWKWARD, ids=range(len(AWKWARD)))
def test_names_stay_text_and_fit_a_phone(show, name):
    fields = {"workflow": name, "strategy": name, "machines": {name: 2}}
    page = show(
        a=original(f"{name}-", name, **fields),
        b=early(f"{name}-", name, reason=name, **fields),
        profiles=[profile(name, (name, name))],
        width=360,
    )
    assert page.title() == f"{name}: wfxform report"
    assert page.inner_text(".findings li").startswith(f"Not adopted: {name} ({name[:20]}")
    assert page.locator(".rows bdi").all_inner_texts()[:2] == [f"{name}-", name]
    assert page.inner_text("#reducer-table button") == name
    page.locator(".rows").first.scroll_into_view_if_needed()
    box = page.locator(".rows canvas").first.bounding_box()
    assert tip(page, (box["x"] + box["width"] / 2, box["y"] + 32))[0] == name
    page.fill("#search", name)
    page.press("#search", "Enter")
    assert name in page.inner_text("#found")
    assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [
        None,
        2,
        0,
    ]
    assert fits(page)


def test_a_tap_tells_of_a_task_on_a_phone(show):
    page = show(a=original(), b=early(), width=360, context={"has_touch": True, "is_mobile": True})
    page.touchscreen.tap(*place(page, 0, "merge", 0.6))
    expect(page.locator("#tip")).to_contain_text("At work 6.00 s")
    assert fits(page)


def test_one_task_among_ten_thousand_is_found_by_search_and_by_the_pointer(show):
    parts = {f"part{number}": 1 + number % 7 for number in range(10_000)}
    workflow = graph(parts | {"merge": 100}, {"merge": parts})
    plan = plan_of(split("merge", {part: at / 10_000 for at, part in enumerate(parts)}))
    page = show(a=simulate(workflow, slots(200)), b=simulate(workflow, slots(200), plan=plan))
    assert page.locator("body *").count() < 400
    page.fill("#search", "PART7777")
    expect(page.locator("#found")).to_contain_text("3 matches")
    page.press("#search", "Enter")
    expect(page.locator("#found")).to_contain_text("1 of 3, in a: part7777 ")
    page.get_by_title("part", exact=True).first.click()
    page.set_viewport_size({"width": 1200, "height": 2200})
    image, (x, _) = picture(page), place(page, 0, "part", 0.45)
    lit = [y for y in range(image.height) if image.getpixel((x, y)) == PLAIN]
    assert tip(page, (x, lit[0] + 1))[0] == "part7777"


def test_a_failed_run_says_so_and_claims_no_gain(show):
    spans = (early().spans[0], Span("a1", "a", 2, 3, status=7), *early().spans[2:4])
    page = show(a=original(), b=early(spans=spans, failed=("a1",), early_runs=()))
    assert page.inner_text("h1") == "b stopped short after 3.00 s"
    assert "b did not complete: a1 failed." in page.inner_text(".findings")
    assert "Gain" not in page.inner_text(".tiles")
    assert "Exit status 7" in tip(page, place(page, 1, "a", 2.5 / AXIS_S))


def test_a_record_without_edges_shows_its_timeline_and_no_made_up_path(show):
    page = show([ROOT / "tests/samples/kickstart.out"])
    assert "does not say which task waits for which" in page.inner_text("#paths")
    assert "Critical path" not in page.inner_text("#legend")
    assert PLAIN in dict(map(reversed, picture(page).getcolors(1 << 20)))


def test_a_run_that_took_no_time_is_drawn(show):
    page = show(a=original(spans=(Span("a0", "a", 0, 0),), parents={"a0": ()}))
    assert page.inner_text("h1") == "The workflow took 0 s"
    assert tip(page, place(page, 0, "a", 0.002))[0] == "a0"


def test_a_reducers_cpu_time_and_memory_are_shown_where_they_were_measured(show, tmp_path):
    rows = [
        "task_id,name,status,submit,duration,realtime,%cpu,peak_rss",
        "1,PART (1),COMPLETED,2026-01-01 10:00:00.000,1s,1s,100%,1 MB",
        "2,PART (2),COMPLETED,2026-01-01 10:00:00.000,2s,2s,100%,1 MB",
        "3,MERGE,COMPLETED,2026-01-01 10:00:02.000,4s,4s,150%,2 GB",
    ]
    (tmp_path / "trace.csv").write_text("\n".join(rows))
    (tmp_path / "dag.dot").write_text(
        'digraph "dag" {\nv0 [label="PART"];\nv1 [shape=circle,label="",xlabel="collect"];\n'
        'v2 [label="MERGE"];\nv0 -> v1;\nv1 -> v2;\n}\n'
    )
    (row,) = cells(show([tmp_path / "trace.csv"]), "#reducer-table tbody tr")
    assert row[-3:] == ["6.00 s", "2,048 MiB", "4.00 s"]
