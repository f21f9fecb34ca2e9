import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import urlopen

import psutil
import pytest
from dashboard.pages import ENDLESS, decide, text
from dashboard.stores import ppiscale

from ppiscale import PpiscaleError
from ppiscale.dashboard.app import create_app
from ppiscale.dashboard.guard import check_exposure

TOKEN = "a-dummy-token-for-tests"


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
    ],
)
def test_another_page_can_neither_review_nor_query(client, built, headers):
    assert decide(client, "dismissed", headers=headers).status_code == 403
    assert client.post("/sql", data={"sql": "SELECT 1"}, headers=headers).status_code == 403
    assert client.post("/check", headers=headers).status_code == 403
    assert not (built / "store/reviews").exists()


def test_a_link_fills_the_sql_box_without_running_it(client):
    response = client.get("/sql", query_string={"sql": "SELECT 1234 * 2"})
    assert "1234 * 2" in response.text
    assert "2468" not in response.text


def test_a_foreign_name_for_loopback_is_refused(client):
    assert client.get("/flags", headers={"Host": "rebound.invalid:8050"}).status_code == 403
    for host in "localhost:8050", "127.0.0.1:8050", "[::1]:8050":
        assert client.get("/flags", headers={"Host": host}).status_code == 200


def test_pages_cannot_be_framed(client):
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "*", "dashboard.invalid"])
def test_listening_beyond_loopback_needs_a_token(host):
    with pytest.raises(PpiscaleError, match="needs a token"):
        check_exposure(host, None)
    check_exposure(host, TOKEN)


def test_the_token_guards_every_page(live):
    app = create_app(live, TOKEN)
    visitor = app.test_client()
    for page in "/", "/flags?csv=1", "/entry/3hsy/assembly.cif", "/flags?token=wrong", "/flags?token=é":
        assert visitor.get(page).status_code == 401
    assert visitor.post("/sql", data={"sql": "SELECT 1"}).status_code == 401
    assert visitor.get("/health").status_code == 200
    assert visitor.get("/", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200

    assert visitor.get(f"/flags?q=x&token={TOKEN}").location == "/flags?q=x"
    assert visitor.get("/").status_code == 200
    typist = app.test_client()
    assert "Advice and title" in text(typist.post("/flags", data={"token": TOKEN}, follow_redirects=True))


def test_the_command_names_what_stops_it(built):
    store = ["dashboard", "--store", built / "store"]
    assert "too easy to guess" in ppiscale(*store, "--token", "short").output
    assert "unknown threshold" in ppiscale(*store, "--threshold", "flog=1").output
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Address already in use" in ppiscale(*store, "--port", taken.getsockname()[1]).output


@pytest.mark.parametrize("busy", [False, True])
def test_one_sigterm_to_the_process_group_ends_everything(built, busy):
    command = [sys.executable, "-m", "ppiscale", "dashboard", "--store", built / "store", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        subprocess.Popen(command, start_new_session=True, **pipes) as server,
        ThreadPoolExecutor() as threads,
    ):
        try:
            address = re.search(r"http://\S+/", server.stdout.readline())[0]

            def query(sql):
                urlopen(f"{address}sql", urlencode({"sql": sql}).encode()).close()

            query("SELECT 1")
            if busy:
                with pytest.raises(TimeoutError):
                    threads.submit(query, ENDLESS).result(1)
            children = psutil.Process(server.pid).children(recursive=True)
            os.killpg(server.pid, signal.SIGTERM)
            assert server.wait(10) == 0
        finally:
            server.kill()
        assert children
        assert psutil.wait_procs(children, 5)[1] == []
        assert server.stdout.read().strip() == ""
