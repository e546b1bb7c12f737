"""The page in a real browser, with its network off."""

import os
import shutil

import numpy as np
import pytest

from ascend_dialect import GraphBuilder, ops
from ascend_dialect.dtypes import F32
from ascend_dialect.ir.names import name_location
from ascend_tools import mlir, opt

webdriver = pytest.importorskip("selenium.webdriver")

NAMES = [
    "<script>window.ran=1</script>",
    '"><img src=x onerror=ran=1>',
    "</title></svg></style>&lt;",
    "主干网络/卷积层一",
]
BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
DRIVER = shutil.which("chromedriver")

pytestmark = pytest.mark.skipif(
    not (BROWSER and DRIVER), reason="chromium and chromedriver are not both on PATH"
)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    g = GraphBuilder()
    x = g.input(NAMES[0], F32, (1, 3, 4, 4))
    for name in NAMES:
        conv = ops.Conv2DOp(x, g.const(np.ones((3, 3, 1, 1), np.float32)))
        other = ops.OpaqueOp([g(conv)], [x.type], op_type=name)
        conv.location = other.location = name_location(name)
        x = g(other)
    folder = tmp_path_factory.mktemp("report")
    source, path = folder / "模型 &amp; #1.mlir", folder / "报告.html"
    mlir.write(g.finish(**{NAMES[1]: x}), source)
    flags = "--fusion-pipeline=910b", "--assign-layouts", "--precision-mode=fp16"
    assert opt.main([str(source), *flags, f"--report={path}", "-o", str(folder / "out.mlir")]) == 0
    return path


@pytest.fixture(scope="module")
def session():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.add_argument("--headless")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to start as root with it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def browser(session, page):
    session.set_window_size(1200, 900)
    session.get(page.as_uri())
    return session


def select(browser, selector, expression):
    script = f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})"
    return browser.execute_script(script, selector)


def test_the_page_needs_nothing_else(browser):
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []
    assert all(select(browser, "[href]", "document.querySelector(e.getAttribute('href'))"))


def test_names_stay_text(browser):
    assert browser.title == "模型 &amp; #1.mlir · ascend-opt"
    assert select(browser, "script, img, [onerror]", "e.tagName") == []
    assert browser.execute_script("return window.ran") is None
    for place in ("#conversions code", "#graph text"):
        assert set(NAMES) <= set(select(browser, place, "e.textContent"))
    kinds = select(browser, "#fallbacks strong", "e.innerText")
    assert kinds == [f"opaque {name}" for name in NAMES]


def test_a_row_opens_to_its_drawings(browser):
    row = browser.find_element("css selector", "#conversions details")
    shown = "e.checkVisibility()"
    assert not any(select(browser, "#conversions svg", shown))
    row.find_element("tag name", "summary").click()
    assert sum(select(browser, "#conversions svg", shown)) == 2


def test_formats_differ_in_colour(browser):
    plain, blocked = (
        set(select(browser, f"#graph .{format} rect", "getComputedStyle(e).fill"))
        for format in ("ND", "NC1HWC0")
    )
    assert len(plain) == len(blocked) == 1 and plain != blocked


def test_labels_fit_their_boxes(browser):
    spare = "e.parentNode.querySelector('rect').getBBox().width - e.getBBox().width"
    assert min(select(browser, "#graph g:not(.more) text", spare)) > 0


@pytest.mark.parametrize("width", [500, 1200])
def test_the_page_does_not_scroll_sideways(browser, width):
    browser.set_window_size(width, 900)
    select(browser, "details", "e.open = true")
    assert select(browser, "html", "e.scrollWidth - e.clientWidth") == [0]
