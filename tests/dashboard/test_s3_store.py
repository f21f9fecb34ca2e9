"""The dashboard over a store on an S3 server that the test starts on loopback."""

import threading
from contextlib import ExitStack

import pytest
from dashboard.pages import decide, listed, table
from dashboard.stores import WRONG
from werkzeug.serving import make_server

from ppiscale.dashboard.app import close_app, create_app
from ppiscale.dashboard.live import LiveStore
from ppiscale.store.location import Location

moto_server = pytest.importorskip("moto.server", reason="needs moto's S3 server")
s3fs = pytest.importorskip("s3fs")


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    server = make_server("127.0.0.1", 0, moto_server.create_backend_app("s3"), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in "AWS_PROFILE", "AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN":
        monkeypatch.delenv(name, raising=False)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
    }.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    location = Location("s3://dashboard")
    location.fs.mkdir("dashboard")
    yield location
    s3fs.S3FileSystem.clear_instance_cache()
    server.shutdown()


def test_review_and_query_a_store_on_s3(built, bucket):
    bucket.fs.put(str(built / "store"), "dashboard/store", recursive=True)
    bucket.write("private.csv", b"name\nconfidential\n")
    live = LiveStore("s3://dashboard/store")
    live.refresh()
    assert live.problem is None
    with ExitStack() as cleanup:
        client = create_app(live).test_client()
        cleanup.callback(close_app, client.application)
        decide(client, "accepted")
        assert listed(client, "status=accepted") == [WRONG]
        rows = table(client.post("/sql", data={"sql": "SELECT status FROM reviews", "csv": 1}))
        assert rows == [{"status": "accepted"}]
        assert (
            "confidential" not in client.post("/sql", data={"sql": "FROM 's3://dashboard/private.csv'"}).text
        )
