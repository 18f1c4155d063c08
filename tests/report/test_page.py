import hashlib
import shutil

import pytest

from forge_vss_verifier_suite.domain.outcomes import Findings, failed, held, passed, violation
from forge_vss_verifier_suite.report.page import Card, write_page
from tests.support.pictures import squares
from tests.support.results import result_of

MARKUP = '</script><!--<img src=x onerror="document.title=1">&amp;.png'


def card(name, path, outcome, **more):
    sha256 = path and hashlib.sha256(path.read_bytes()).hexdigest()
    return Card(
        name, path, result_of((240, 120), sha256=sha256, count_containment=Findings([outcome])), **more
    )


def fails(kind, severity, message="Wrong."):
    return failed(
        "count", [violation(kind, severity, message, deviation=True, bbox_xyxy=[20, 40, 60, 80])], 0.8
    )


def page_of(tmp_path, cards, total=None):
    with (tmp_path / "page.html").open("w", encoding="utf-8") as file:
        write_page(cards, file, title=MARKUP, total=total or len(cards))
    return tmp_path / "page.html"


@pytest.fixture
def cards(tmp_path):
    path = squares(tmp_path / "a.png", 1)
    unsure = held("count", [violation("count_ambiguous", 0.4, "Hidden.", deviation=False)], 0.5)
    return [
        card("fine.png", path, passed("count", "One dog.", 0.8), understood=["1 dog"]),
        card("unsure.png", path, unsure),
        card("mild.png", path, fails("containment_violation", 0.7)),
        card(MARKUP, path, fails("count_mismatch", 0.9, MARKUP)),
    ]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def go(path):
        page.goto(path.as_uri(), timeout=120_000)
        return page

    yield go
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    page.close()


def names(page):
    return page.locator(".card bdi").all_text_contents()


def test_names_and_messages_are_escaped_in_the_source(tmp_path, cards):
    assert "<img" not in page_of(tmp_path, cards).read_text(encoding="utf-8")


def test_a_picture_that_changed_is_not_drawn_under_the_old_verdict(tmp_path, cards):
    webp = '"text/plain">UklGR'
    assert page_of(tmp_path, cards).read_text(encoding="utf-8").count(webp) == 4
    squares(cards[0].path, 2)
    assert webp not in page_of(tmp_path, cards).read_text(encoding="utf-8")


@pytest.mark.browser
def test_cards_are_sorted_filtered_and_opened(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards, total=6))
    assert page.inner_text("#totals") == "4 pictures, and 2 more that were not verified"
    assert names(page) == [MARKUP, "mild.png", "unsure.png", "fine.png"]
    page.select_option("#order", "mildest")
    page.click("#verdicts .FAIL")
    assert names(page) == ["mild.png", MARKUP]
    page.select_option("#violation", "containment_violation")
    assert names(page) == ["mild.png"]
    page.click("#commonest >> text=count ambiguous")
    assert names(page) == ["unsure.png"]
    page.select_option("#violation", "")
    page.fill("#search", "FINE")
    page.click(".card")
    assert all(text in page.inner_text("#evidence") for text in ("One dog.", "1 dog", "vss_verify_0123"))
    assert page.locator("#figure img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


@pytest.mark.browser
def test_file_names_and_model_text_stay_text(tmp_path, cards, visit):
    page = visit(page_of(tmp_path, cards))
    page.click(".card")
    assert page.inner_text("h1") == page.inner_text("#heading bdi") == MARKUP
    assert MARKUP in page.inner_text("#evidence")
    assert page.locator("img[src=x]").count() == 0
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#heading bdi") == "mild.png"


@pytest.mark.browser
def test_five_thousand_pictures_are_shown_a_page_at_a_time(tmp_path, cards, visit):
    many = [Card(f"{index}.png", None, cards[index % 4].result) for index in range(5000)]
    page = visit(page_of(tmp_path, many))
    first = names(page)
    page.click("#later-page")
    assert (len(first), set(first) & set(names(page))) == (120, set())
    page.click("#verdicts .HOLD")
    assert page.inner_text("#shown") == "1,250 of 5,000"
    page.fill("#search", "4997")
    assert names(page) == ["4997.png"]
