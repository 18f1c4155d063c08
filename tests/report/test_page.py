import hashlib
import unicodedata
from dataclasses import replace

import pytest

from forge_vss_verifier_suite.domain.errors import SourceError
from forge_vss_verifier_suite.domain.outcomes import Findings, failed, held, passed, violation
from forge_vss_verifier_suite.report.cards import Card
from forge_vss_verifier_suite.report.page import write_page
from forge_vss_verifier_suite.report.text import without_folders
from tests.support.browser import browser, visit  # noqa: F401
from tests.support.pictures import squares
from tests.support.results import result_of

# ruff: noqa: F811

MARKUP = '</script><!--<img src=x onerror="document.title=1">&amp;.png'
WEBP = 'src="data:image/webp'
UNSURE = held("count", [violation("count_ambiguous", 0.4, "Hidden.", deviation=False)], 0.5)
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True}
in_browser = pytest.mark.browser


def card(name, path, score, *outcomes, **more):
    sha256 = path and hashlib.sha256(path.read_bytes()).hexdigest()
    result = result_of((240, 120), sha256=sha256, count_containment=Findings(outcomes))
    return Card(name, path, result | {"score": score}, **more)


def fails(kind, message="Wrong.", **fields):
    return failed("relation", [violation(kind, 0.8, message, deviation=True)], 0.8, id="r1", **fields)


def page_of(tmp_path, cards, total=None):
    with (tmp_path / "page.html").open("w", encoding="utf-8") as file:
        write_page(cards, file, title=MARKUP, total=total or len(cards))
    return tmp_path / "page.html"


@pytest.fixture
def cards(tmp_path):
    path = squares(tmp_path / "a.png", 1)
    dog = passed("count", "One dog.", 0.8, id="c1", entity="dog", expected=1, measured=1)
    unusual = {"prompt": MARKUP, "columns": {MARKUP: MARKUP}, "not_checked": [MARKUP]}
    return [
        card("fine.png", path, 0.9, dog, prompt="A dog at dawn", columns={"generator": "flux"}),
        card("unsure.png", path, 0.5, UNSURE),
        card("mild.png", path, 0.2, UNSURE, fails("containment_violation")),
        card(MARKUP, path, 0.1, fails("count_mismatch", MARKUP, entity=MARKUP), **unusual),
    ]


def numbered(cards, count):
    return [replace(cards[index % 4], name=f"{index}.png") for index in range(count)]


def names(page):
    return page.locator(".card bdi").all_text_contents()


def width_of(image):
    return image.evaluate("image => image.decode().then(() => image.naturalWidth)")


def test_names_and_messages_are_escaped_in_the_source(tmp_path, cards):
    assert "<img src=x" not in page_of(tmp_path, cards).read_text(encoding="utf-8")


def test_a_picture_that_changed_is_not_drawn_under_the_old_verdict(tmp_path, cards):
    assert page_of(tmp_path, cards).read_text(encoding="utf-8").count(WEBP) == 4
    squares(cards[0].path, 2)
    assert WEBP not in page_of(tmp_path, cards).read_text(encoding="utf-8")


def test_a_page_names_no_folder_of_this_machine(tmp_path):
    path = tmp_path / "my run" / "deep" / "bad.png"
    message = f"Cannot read {path}, {path.with_suffix('.txt')} or '{tmp_path}/the weights/model.bin'."
    result = result_of(count_containment=SourceError("image_unreadable", message))
    text = page_of(tmp_path, [Card("deep/bad.png", path, result, columns={"source": path})]).read_text(
        "utf-8"
    )
    assert "Cannot read deep/bad.png, bad.txt or &#39;model.bin&#39;." in text
    assert tmp_path.name not in text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"No C:\Users\Ann Lee\a.png here", "No a.png here"),
        (r"\\server\share\a.png: gone", "a.png: gone"),
        ("/a/b.png is not in /c/d", "b.png is not in d"),
        ("facebook/detr, 3/4 and / or https://x.example/v1/chat", None),
    ],
)
def test_only_absolute_paths_lose_their_folders(text, shown):
    assert without_folders(text) == (shown or text)


@in_browser
def test_cards_are_sorted_filtered_and_give_the_reason_for_their_verdict(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards, total=6))
    assert page.inner_text("#totals") == "4 pictures, and 2 more not verified"
    assert names(page) == [MARKUP, "mild.png", "unsure.png", "fine.png"]
    page.select_option("#order", "highest")
    page.click("#verdicts .FAIL")
    assert names(page) == ["mild.png", MARKUP]
    assert page.locator(".summary").all_text_contents() == ["Wrong.", MARKUP]
    page.select_option("#violation", "containment_violation")
    assert names(page) == ["mild.png"]
    page.click("#commonest >> text=count ambiguous")
    assert names(page) == ["unsure.png", "mild.png"]
    page.select_option("#violation", "")
    for text in ("FINE", "dawn", "flux"):
        page.fill("#search", text)
        assert names(page) == ["fine.png"]
    page.fill("#search", "none such")
    assert page.is_visible("#nothing")


@in_browser
def test_a_fail_shows_its_prompt_and_what_was_expected_and_seen(tmp_path, cards, visit):
    relation = fails("containment_violation", entity="cat", expected="inside_box", measured="cat beside box")
    table = passed(
        "count", "A table.", 0.8, id="c2", entity="table", expected="1+", measured=1, advisory=True
    )
    page = visit(
        page_of(tmp_path, [card("a.png", cards[0].path, 0, relation, table, prompt="A cat\nin a box")])
    )
    page.click(".card")
    rows = [
        page.locator(f"#evidence .claims{kind} tr:last-child td") for kind in (":not(.advisory)", ".advisory")
    ]
    assert rows[0].all_inner_texts() == ["FAIL", "cat", "inside box", "cat beside box"]
    assert rows[1].all_inner_texts() == ["met", "table", "1+", "1"]
    assert page.inner_text("#evidence .prompt").split() == ["A", "cat", "in", "a", "box"]
    assert page.inner_text("#figure .key") == "violation about the whole picture"
    assert width_of(page.locator("#figure img")) == 960


@in_browser
def test_text_from_files_and_models_stays_text(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards))
    page.click(".card")
    assert page.inner_text("h1") == page.inner_text("#heading bdi") == MARKUP
    assert page.inner_text("#evidence").count(MARKUP) >= 6
    assert page.locator("img[src=x]").count() == 0


@in_browser
def test_stepping_through_pictures_keeps_the_focus_and_the_place(tmp_path, cards, visit):
    long = [replace(each, path=None, prompt="words " * 600) for each in numbered(cards, 130)]
    page = visit(page_of(tmp_path, long), viewport={"width": 1000, "height": 600})
    page.select_option("#order", "name")
    page.locator(".card").nth(110).click()
    behind = page.evaluate("scrollY")
    page.keyboard.press("End")
    page.wait_for_function("() => document.getElementById('sheet').scrollTop > 0")
    for x in (5, 700):
        page.mouse.move(x, 300)
        page.mouse.wheel(0, -5000 if x == 5 else 5000)
    page.wait_for_timeout(400)
    page.click("#later")
    assert (page.inner_text("#place"), page.evaluate("sheet.scrollTop")) == ("112 of 130", 0)
    for key in ["ArrowRight"] * 20 + ["Tab"] * 6 + ["Shift+Tab"] * 6 + ["ArrowLeft"]:
        page.keyboard.press(key)
        assert page.evaluate("detail.contains(document.activeElement)")
    assert (page.inner_text("#place"), page.evaluate("scrollY")) == ("129 of 130", behind)
    page.keyboard.press("Escape")
    page.wait_for_selector(".card:has(:focus) >> text=128.png")
    box = page.locator(".card:has(:focus)").bounding_box()
    assert 0 <= box["y"] <= 600 - box["height"]


@in_browser
def test_a_filter_is_still_applied_after_back_and_after_a_reload(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards))
    page.click("#verdicts .FAIL")
    page.select_option("#violation", "count_ambiguous")
    page.fill("#search", "png")
    page.goto("about:blank")
    for come_back in (page.go_back, page.reload):
        come_back()
        assert (names(page), page.input_value("#search")) == (["mild.png"], "png")
        assert page.inner_text("#verdicts [aria-pressed=true]") == "FAIL 2"


@in_browser
def test_accents_are_found_however_they_are_encoded(tmp_path, cards, visit):
    saved = [replace(cards[0], name=unicodedata.normalize(form, "Café 한.png")) for form in ("NFD", "NFC")]
    page = visit(page_of(tmp_path, cards + saved))
    for typed in ("café 한", "CAFE\u0301", "cafe"):
        page.fill("#search", typed)
        assert len(names(page)) == 2


@in_browser
def test_on_a_phone_the_picture_and_its_evidence_use_the_whole_width(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, [replace(cards[3], name="long_" * 30 + ".png")]), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.click(".card")
    picture, evidence, close = (
        page.locator(part).bounding_box() for part in ("#figure", "#evidence", "#close")
    )
    assert min(picture["width"], evidence["width"]) > 330
    assert picture["y"] < 200 < picture["y"] + picture["height"] <= evidence["y"]
    assert close["x"] + close["width"] <= 375
    assert page.evaluate("sheet.scrollWidth <= sheet.clientWidth")


@in_browser
def test_without_scripts_there_are_totals_thumbnails_and_evidence(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards), java_script_enabled=False)
    assert page.inner_text("#verdicts").split() == "All 4 FAIL 2 HOLD 1 ERROR 0 PASS 1".split()  # noqa: SIM905
    assert page.locator(".card img:visible").count() == 4
    assert not page.is_visible("#search")
    page.click(".card.PASS summary")
    assert "A dog at dawn" in page.inner_text(".card.PASS")


@in_browser
@pytest.mark.parametrize(("count", "side"), [(304, 640), (1504, 400)])
def test_many_pictures_are_drawn_smaller_and_shown_a_page_at_a_time(tmp_path, cards, visit, count, side):
    many = [each if n < 8 else replace(each, path=None) for n, each in enumerate(numbered(cards, count))]
    page = visit(page_of(tmp_path, many))
    first = names(page)
    assert width_of(page.locator(".card img").first) == side
    page.click("#later-page")
    assert (len(first), set(first) & set(names(page))) == (120, set())
    page.reload()
    assert page.inner_text("#page").startswith("Page 2 of")
    page.click("#verdicts .PASS")
    assert page.inner_text("#shown") == f"{count // 4:,} of {count:,}"
    assert width_of(page.locator(".card img").first) == side // 2
    page.fill("#search", f"{count - 4}.png")
    assert names(page) == [f"{count - 4}.png"]
