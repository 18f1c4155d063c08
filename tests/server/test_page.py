import base64
from contextlib import closing, contextmanager

import pytest
from PIL import PngImagePlugin

from tests.support.serving import TOKEN, dogs, png, serving

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="document.title=1">'
DROP = """async ([bytes, name]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@contextmanager
def visit(browser, server):
    with closing(browser.new_page()) as page:
        addresses, errors = [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
        page.goto(server.url)
        yield page
        assert page.title() != "1" and not errors
        assert all(address.startswith((f"{server.url}/", "blob:", "data:")) for address in addresses)


def drop(page, file, name="dogs.png"):
    page.evaluate(DROP, [base64.b64encode(file).decode(), name])


def settled(page):
    page.wait_for_selector("body:not(.busy)", timeout=120_000)
    return page.inner_text("#verdict") if page.is_visible("#result") else page.inner_text("#status")


def with_prompt(count, prompt):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", f"{prompt}\nSteps: 20, Seed: 1, Size: 240x120")
    return png(dogs(count), pnginfo=text)


def test_a_dropped_picture_is_checked_against_its_own_prompt_and_repaired(browser, server):
    with visit(browser, server) as page:
        drop(page, with_prompt(3, "two dogs"))
        assert settled(page) == "FAIL"
        assert page.input_value("#prompt") == "two dogs"
        assert page.get_attribute("#picture", "src").startswith("data:image/jpeg")
        page.click("#repair")
        assert settled(page) == "PASS"
        with page.expect_download() as saved:
            page.click("#download")
        assert saved.value.suggested_filename == "dogs-repaired.png"
        again = server.upload("/v1/verify", saved.value.path().read_bytes(), embedded="true")
        assert again.json()["verdict"] == "PASS"

        drop(page, png(dogs(1)))
        assert settled(page) == "PASS" and page.input_value("#prompt") == ""
        assert "no prompt" in page.inner_text("#meaning") and not page.is_visible("#download")


def test_a_typed_prompt_wins_and_text_stays_text(browser, server):
    with visit(browser, server) as page:
        page.fill("#prompt", f"two dogs, {MARKUP}")
        file = {"name": f"{MARKUP}.png", "mimeType": "image/png", "buffer": with_prompt(2, "one dog")}
        page.set_input_files("#file", file)
        assert settled(page) != "FAIL" and not page.is_visible("#repair")
        assert page.locator("img").count() == 1
        page.fill("#prompt", "one dog")
        assert page.get_attribute("#result", "class") == "stale"
        page.press("#prompt", "Enter")
        assert settled(page) == "FAIL"


def test_a_file_that_is_no_picture_leaves_a_message_and_no_verdict(browser, server):
    with visit(browser, server) as page:
        drop(page, png(dogs(1)))
        assert settled(page) == "PASS"
        drop(page, b"no picture")
        assert settled(page) == server.upload("/v1/verify", b"no picture").json()["message"]


def test_a_phone_shows_the_verdict_without_scrolling(browser, server):
    with visit(browser, server) as page:
        page.set_viewport_size({"width": 360, "height": 560})
        drop(page, with_prompt(2, "one dog, " + "x" * 200))
        assert settled(page) == "FAIL"
        assert 0 < page.locator("#verdict").bounding_box()["y"] < 520
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_asks_for_the_token(browser):
    with serving(token=TOKEN) as server, visit(browser, server) as page:
        drop(page, with_prompt(2, "one dog"))
        assert "token" in settled(page)
        page.fill("#token", TOKEN)
        page.click("#check")
        assert settled(page) == "FAIL"
