"""A curator's and an analyst's morning, in headless Chromium and Firefox."""

import json
import zipfile
from contextlib import ExitStack

import numpy as np
import pytest
from dashboard.browsers import Chromium, Firefox
from dashboard.pages import ENDLESS, column, decide, listed, page_size
from dashboard.serving import serving, tls_proxy
from dashboard.stores import HOSTILE, enolase
from selenium.webdriver import ActionChains, Keys
from werkzeug import Response

from ppiscale.dashboard import app

TOKEN = "a-dummy-token-for-tests"


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def session(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as browser:
        browser.downloads = downloads
        yield browser


@pytest.fixture
def browser(session):
    """Afterwards: no script error, and no request beyond loopback. Only Chromium keeps logs of them."""
    session.set_window_size(1366, 900)
    yield session
    session.get("about:blank")
    for file in session.downloads.iterdir():
        file.unlink()
    if isinstance(session, Chromium):
        assert [
            line
            for line in session.get_log("browser")
            if line["level"] == "SEVERE" and line["source"] != "network"
        ] == []
        events = [json.loads(line["message"])["message"] for line in session.get_log("performance")]
        urls = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        assert [url for url in urls if url.startswith("http") and "://127.0.0.1:" not in url] == []


@pytest.fixture
def visit(browser, client_of, monkeypatch):
    """Serves a store and opens one of its pages. Drawing in 3D is slow without a GPU, so it is asked for."""
    with ExitStack() as servers:

        def visit(store, page, in_3d=False, **options):
            if not in_3d:
                monkeypatch.setattr(app, "MOLSTAR", store / "absent.js")
            elif not app.MOLSTAR.is_file():
                pytest.skip("needs Mol*, which an install with Node.js brings")
            client = client_of(store, **options)
            browser.address = servers.enter_context(serving(client.application))
            browser.get(browser.address + page)
            return client

        yield visit


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def retype(field, *keys):
    field.send_keys(Keys.CONTROL, "a")
    field.send_keys(*keys)


def downloaded(browser, name):
    file = browser.downloads / name
    browser.until(lambda: list(browser.downloads.iterdir()) == [file] and file.stat().st_size)
    return file


def test_inspect_an_entry_in_3d(browser, visit, built):
    visit(built / "store", "/entry/9enl", in_3d=True)
    if not browser.execute_script("return Boolean(document.createElement('canvas').getContext('webgl2'))"):
        browser.shows("[data-scene=assembly]", "This browser has no WebGL 2")
        pytest.skip("this browser has no WebGL here, as the panel says")
    assert HOSTILE in browser.one("h1").text
    deposited, advised = browser.picture("assembly"), browser.picture("candidate")
    for picture in deposited, advised:  # one blue chain and one orange
        assert (picture[..., 2] - picture[..., 0] > 60).mean() > 0.005
        assert (picture[..., 0] - picture[..., 2] > 60).mean() > 0.005
    assert deposited.shape != advised.shape or (deposited != advised).mean() > 0.03
    browser.shows(".swatches", "chain A2")

    browser.picture("interface")
    browser.shows("[data-scene=interface] + .swatches", "no value")
    browser.link("BindML score").click()

    def purple():
        red, green, blue = np.moveaxis(browser.picture("interface"), 2, 0)
        return ((red - green > 20) & (blue - green > 20)).mean() > 0.001

    browser.until(purple)


def test_work_the_queue_by_keyboard(browser, visit, night_store):
    first, second, third, *_ = listed(client := visit(night_store, "/flags"))
    press(browser, "j", "j", "k", Keys.ENTER)
    browser.shows("#review")
    assert first in browser.current_url
    press(browser, "w", "a dead end, and no undo", Keys.ESCAPE)
    browser.refresh()
    browser.until(lambda: browser.one("#review textarea").get_property("value") == "a dead end, and no undo")
    press(browser, "a")
    browser.shows("#status", "accepted")
    decide(client, "dismissed", second)
    press(browser, "n")
    browser.until(lambda: third in browser.current_url and browser.all("#bonds td"))
    press(browser, "d")
    browser.shows("#status", "dismissed")
    press(browser, "u")
    browser.shows("#status", "open")
    assert column(night_store, "SELECT note FROM reviews WHERE status = 'accepted'") == [
        "a dead end, and no undo"
    ]

    press(browser, "l")
    browser.until(lambda: browser.one("[data-large]")).click()
    assert zipfile.ZipFile(downloaded(browser, "corrections.zip")).namelist() == [
        f"{first}.pdb",
        "corrections.csv",
    ]


@pytest.mark.parametrize("width", [1024, 1280])
def test_a_double_click_is_one_decision(browser, visit, own_store, width):
    browser.set_window_size(width, 900)
    visit(own_store, "/entry/9enl")
    browser.one("#review textarea").send_keys(HOSTILE)
    ActionChains(browser).click(browser.one(".accept")).pause(0.3).click().perform()
    browser.shows("#status", "accepted")
    browser.refresh()
    assert column(own_store, "SELECT [decision, note] FROM review_log") == [["accepted", HOSTILE]]


def test_a_stale_page_warns_and_keeps_the_note(browser, visit, own_store):
    client = visit(own_store, "/entry/9enl")
    decide(client, "accepted", reviewer="Curator 2")
    browser.one("#review textarea").send_keys("mine")
    browser.one(".dismiss").click()
    browser.shows("#toast", "Curator 2 accepted this entry")
    assert browser.one("#status").text == "accepted"
    browser.one(".undo").click()
    browser.until(lambda: browser.one("#review textarea").get_property("value") == "mine")


def test_filter_sort_page_and_go_back(browser, visit, built, monkeypatch):
    page_size(monkeypatch, 5)
    client = visit(built / "store", "/flags?show=all&status=any")
    browser.one("[name=kind][value=disconnected]").click()
    browser.until(lambda: browser.one("#total").text != "14")
    browser.back()
    browser.shows("#total", "14")
    assert not browser.one("[name=kind][value=disconnected]").is_selected()

    browser.one("[name=resolution_below]").send_keys("2,3")
    browser.one("th [value=resolution]").click()  # without leaving the field first
    browser.until(lambda: "sort=resolution" in browser.current_url)
    expected = listed(client, "show=all&status=any&resolution_below=2.3&sort=resolution")
    assert [link.get_attribute("id") for link in browser.all("#flags a")] == expected[:5]
    browser.one("[rel=next]").click()
    browser.until(lambda: browser.one(f"#{expected[5]}")).click()
    browser.until(lambda: browser.one("[data-key=l]")).click()
    browser.shows(".pager", "6–")

    retype(browser.one("[name=min]"), "high", Keys.ENTER)
    browser.shows("#results", "Suspicion from must be a number")
    browser.one("#search").send_keys("9ENL_A, 9bad", Keys.ENTER)
    browser.shows("#others", "9bad.cif: cannot be read")


def test_the_overview_leads_to_its_lists(browser, visit, nights):
    visit(nights / "second", "/")
    browser.link("resolved flags").click()
    browser.shows("#list", "The entry was removed")
    browser.link("8ENL").click()
    browser.shows("#advice", "Not flagged")


def test_thresholds_take_what_was_just_typed(browser, visit, built):
    visit(built / "store", "/thresholds")
    retype(browser.one("#avg_sum_b"), "−3,5", Keys.ENTER)
    browser.shows("#keep", "--threshold avg_sum_b=-3.5")
    retype(browser.one("#flag"), "60", Keys.ENTER)
    browser.shows("#counts", "must lie between 0 and 1")

    retype(browser.one("#flag"), "1")
    browser.one("[name=csv]").click()
    rows = downloaded(browser, "thresholds.csv").read_text().splitlines()
    assert {row.rpartition(",")[2] for row in rows if row.startswith("flags")} == {"0"}
    browser.shows("#go", "9ENL")

    retype(browser.one("#flag"), "0,0")
    ActionChains(browser).click_and_hold(browser.one("#counts p [value=flagged]")).pause(
        0.5
    ).release().perform()
    browser.shows("#list h1", "flag = 0")
    assert [int(browser.one("#total").text)] == column(
        built / "store", "SELECT count(suspicion) FROM entry_verdicts"
    )

    browser.link("Back to the counts").click()
    retype(browser.until(lambda: browser.one("#area")), "5")
    browser.link("Reset").click()
    browser.until(lambda: browser.current_url.endswith("/thresholds") and not browser.all("#keep"))
    browser.one("[type=range][aria-label=flag]").send_keys(Keys.HOME)
    browser.shows("#come", "3ENL")


def test_sql_keeps_each_query_with_its_result_and_loses_no_typing(browser, visit, built):
    def typed():
        return browser.one("#query textarea").get_property("value")

    visit(built / "store", "/sql")
    retype(browser.one("#query textarea"), "SELECT 1000 + 1")
    ActionChains(browser).double_click(browser.one("#run")).perform()
    browser.shows("#result", "1001")
    retype(browser.one("#query textarea"), "SELECT 2000 + 2", Keys.CONTROL, Keys.ENTER)
    browser.shows("#result", "2002")
    browser.back()
    browser.shows("#result", "1001")
    assert typed() == "SELECT 1000 + 1"

    retype(browser.one("#query textarea"), ENDLESS, Keys.CONTROL, Keys.ENTER)
    retype(browser.one("#query textarea"), "FROM flags")
    browser.one("#cancel").click()
    browser.shows("#problem", "Cancelled")
    browser.refresh()
    browser.until(lambda: typed() == "FROM flags")
    browser.one("#run").click()
    assert browser.until(lambda: browser.one("#result tbody tr")).size["height"] < 150


def test_the_chosen_interface_is_in_sight(browser, visit, built):
    sql = "SELECT [entry_id, interface_id::VARCHAR] FROM interfaces ORDER BY interface_id DESC LIMIT 1"
    ((entry_id, last),) = column(built / "store", sql)
    visit(built / "store", f"/entry/{entry_id}?interface={last}")
    box, row = (browser.one(f"#interfaces {part}").rect for part in (".scroll", ".chosen"))
    assert browser.one("#interfaces .scroll").get_property("scrollTop") > 0
    assert box["y"] < row["y"] < box["y"] + box["height"] - 20


def test_drop_a_file_and_download_its_report(browser, visit, built, examples):
    visit(built / "store", "/check")
    drop = """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[1]], arguments[0]));
        document.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));"""
    browser.execute_script(drop, "notes.txt", "dear diary")
    browser.shows("#problem", "notes.txt: ")
    browser.execute_script(drop, "mine.pdb", enolase(examples, correct=False))
    browser.shows("#advice", "Flagged")
    browser.link("Download report").click()
    assert "<html" in downloaded(browser, "mine_report.html").read_text()


def test_sign_in_and_work_through_a_tls_proxy(browser, visit, own_store, examples, tmp_path):
    def sign_in():
        browser.until(lambda: browser.one("[name=token]")).send_keys(TOKEN, Keys.ENTER)
        browser.until(lambda: not browser.all("[name=token]") and browser.all("main"))

    visit(own_store, "/health", token=TOKEN)
    with tls_proxy(browser.address, tmp_path) as address:
        browser.get(f"{address}/entry/9enl")
        sign_in()
        assert browser.get_cookie("ppiscale")["secure"]
        browser.until(lambda: browser.one(".dismiss")).click()
        browser.shows("#status", "dismissed")

        browser.link("SQL").click()
        retype(browser.until(lambda: browser.one("#query textarea")), "SELECT status FROM reviews")
        browser.delete_all_cookies()
        browser.one("#run").click()
        browser.shows("#problem", "Reload the page")
        browser.refresh()
        sign_in()
        browser.until(lambda: browser.one("#query textarea").get_property("value").endswith("reviews"))
        browser.one("#run").click()
        browser.shows("#result", "dismissed")

        (tmp_path / "mine.pdb").write_text(enolase(examples, correct=True))
        browser.link("Check a file").click()
        browser.until(lambda: browser.one("[type=file]")).send_keys(str(tmp_path / "mine.pdb"))
        browser.shows("#advice", "Not flagged")
        assert browser.current_url.startswith(address)
        browser.delete_all_cookies()


def test_no_page_scrolls_sideways_on_a_phone(browser, visit, built):
    browser.set_window_size(500, 800)  # the narrowest window that both browsers allow
    visit(built / "store", "/")
    for page in "/", "/flags?min=0", "/check", "/thresholds", "/sql", "/entry/1lcd", "/entry/3hsy":
        browser.get(browser.address + page)
        assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"), page
    hint = "return getComputedStyle(document.querySelector('#interfaces .scroll'), '::before').content"
    assert "Scroll sideways" in browser.execute_script(hint)


def test_a_form_on_another_site_is_refused(browser, visit, own_store):
    visit(own_store, "/health")
    form = f"<form method=post action={browser.address}/entry/3jqh><button name=decision value=dismissed>Go"
    with serving(Response(form, mimetype="text/html")) as other:
        browser.get(other)
    browser.one("button").click()
    browser.shows("#problem", "Another web page")
    assert not (own_store / "reviews").exists()
