"""The report, in a real browser."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image as Pillow

from texunit.golden import report
from texunit.golden.compare import compare
from texunit.golden.tolerance import Tolerance

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("needs Chromium or Chrome")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def show(expected, actual, title="test_it", **tolerance):
        comparison = None if expected is None else compare(expected, actual, Tolerance.of(**tolerance))
        report.write(tmp_path / "report.html", title, [report.section(title, "failed", title, actual, comparison)])
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("canvas")
        return page

    yield show
    page.close()
    assert errors == []
    assert {url for url in requests if not url.startswith(("blob:", "data:"))} == {(tmp_path / "report.html").as_uri()}


def on_screen(page, pane):
    return np.asarray(Pillow.open(io.BytesIO(page.locator(f"canvas.{pane}").screenshot())).convert("RGB"))


def colours(pixels):
    return set(map(tuple, pixels.reshape(-1, 3).tolist()))


@pytest.fixture
def page(show):
    """8×8 texels, each 40 pixels wide: stripes, with one texel wrong and one within tolerance."""
    expected = np.tile(np.uint8([RED, GREEN]), (8, 4, 1))
    actual = expected.copy()
    actual[3, 4], actual[0, 7, 1] = BLUE, 254
    return show(expected, actual, atol=1)


def test_the_panes_show_expected_actual_and_difference(page):
    assert tuple(on_screen(page, "expected")[140, 180]) == RED
    assert tuple(on_screen(page, "actual")[140, 180]) == BLUE
    difference = on_screen(page, "difference")
    assert (difference[140, 180].argmax(), difference[20, 300].argmax(), difference[300, 20].max()) == (0, 2, 0)


def test_the_slider_moves_the_line_between_expected_and_actual(page):
    for position, colour in ((100, BLUE), (250, RED)):
        page.get_by_label("slider").fill(str(position))
        assert tuple(on_screen(page, "slider")[140, 180]) == colour


def test_zoom_does_not_smooth_and_the_pointer_follows_zoom_and_pan(page):
    page.locator("canvas.actual").hover(position={"x": 180, "y": 140})
    assert page.inner_text(".values") == "x=4, y=3: different\nexpected 255, 0, 0\nactual   0, 0, 255"
    page.get_by_text("Zoom in").click()
    assert page.inner_text(".zoom") == "64×"
    pixels = on_screen(page, "actual")[2:-2, 2:-2]
    assert colours(pixels) == {RED, GREEN, BLUE}
    assert (pixels == BLUE).all(axis=-1).sum() == 64 * 64
    page.locator("canvas.expected").hover(position={"x": 10, "y": 10})
    assert page.inner_text(".values").startswith("x=1, y=1: the same")
    page.mouse.down()
    page.locator("canvas.expected").hover(position={"x": 74, "y": 10})
    page.mouse.up()
    page.locator("canvas.expected").hover(position={"x": 10, "y": 10})
    assert page.inner_text(".values").startswith("x=0, y=1")


@pytest.mark.parametrize(
    ("dtype", "values", "shown"),
    [
        ("f4", (0.1, -0.0, np.nan, -np.inf), "0.1, -0, NaN, -Infinity"),
        ("f2", (1.5, -0.0, 2**-24, 65504), "1.5, -0, 5.960464477539063e-8, 65504"),
        ("i8", (2**63 - 1, -5, 0, 1), "9223372036854775807, -5, 0, 1"),
    ],
)
def test_values_are_the_stored_ones(show, dtype, values, shown):
    page = show(np.zeros((1, 1, 4), dtype), np.array([[values]], dtype))
    assert page.inner_text(".values").splitlines()[2] == f"actual   {shown}"


def test_a_cropped_picture_keeps_its_coordinates(show):
    expected = np.zeros((2, 5000), np.uint16)
    actual = expected.copy()
    actual[1, 4321] = 7
    page = show(expected, actual)
    assert "cropped to 2048 × 2" in page.inner_text("figcaption")
    page.get_by_text("Go to difference").click()
    page.locator("canvas.actual").hover(position={"x": 160 + 16, "y": 160})
    assert page.inner_text(".values").startswith("x=4322, y=1: the same")


def test_a_new_golden_is_shown_alone_and_a_test_id_stays_text(show):
    title = "test[</title></script><img src=x>&amp;]"
    page = show(None, np.uint8([[RED]]), title)
    assert page.locator("canvas").count() == 1
    assert page.title() == page.inner_text("section > pre") == title
    assert page.locator("img").count() == 0
