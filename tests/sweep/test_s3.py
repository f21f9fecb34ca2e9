"""Mirror and store on an S3 server that the tests start on loopback."""

import json
import logging
import random
import threading
import time

import pytest
from click.testing import CliRunner
from sweep.harness import DaskCluster, assert_one_line_error, contents, environment, ppiscale, select

from ppiscale.catalogue.declared import CATALOGUE
from ppiscale.cli import main
from ppiscale.errors import PpiscaleError
from ppiscale.store.draft import open_draft
from ppiscale.store.location import Location
from ppiscale.sweep.run import run

moto_server = pytest.importorskip("moto.server", reason="needs moto's S3 server")
pytest.importorskip("s3fs")


STATUSES = {
    "AccessDenied": "403 Forbidden",
    "ConditionalRequestConflict": "409 Conflict",
    "PreconditionFailed": "412 Precondition Failed",
    "SlowDown": "503 Slow Down",
}


class Server:
    """Answers with the error code that `fault(method, path)` gives, if any."""

    def __init__(self):
        self.app = moto_server.create_backend_app("s3")
        self.fault = lambda method, path: None
        self.n_faults = 0
        self.ignores_conditions = False

    def __call__(self, request, respond):
        if self.ignores_conditions:
            request.pop("HTTP_IF_NONE_MATCH", None)
        if not (code := self.fault(request["REQUEST_METHOD"], request["PATH_INFO"])):
            return self.app(request, respond)
        self.n_faults += 1
        request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0))
        respond(STATUSES[code], [("Content-Type", "text/xml")])
        return [f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode()]


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    http = make_server("127.0.0.1", 0, server := Server(), threaded=True)
    threading.Thread(target=http.serve_forever, daemon=True).start()
    server.settings = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{http.port}"}
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in environment(**server.settings).items():
            patch.setenv(name, value)
        server.fs = Location("s3://bucket").fs
        server.fs.mkdir("bucket")
        with DaskCluster(tmp_path_factory.mktemp("dask"), workers=1, **server.settings) as cluster:
            server.scheduler = str(cluster.file)
            yield server
        server.fs.clear_instance_cache()
    http.shutdown()


def without_sources(tables):
    return tables | {"entries": [(row[0], *row[2:]) for row in tables["entries"]]}


def test_nights_on_s3_with_errors(s3, mirror, from_scratch):
    source, store = "s3://bucket/mirror", "s3://bucket/store"
    s3.fs.put(str(mirror), source, recursive=True)
    assert run(f"{source}/pdb/*/*.ent.gz", store=store, scheduler=s3.scheduler).run["n_new"] == 3
    published = select(store, "FROM interfaces ORDER BY ALL")

    s3.fault = lambda method, path: method == "PUT" and "/parts/chains/" in path and "AccessDenied"
    with pytest.raises(PpiscaleError, match=f"cannot write to the store {store}"):
        run(source, store=store, scheduler=s3.scheduler)
    s3.fault = lambda method, path: method == "PUT" and path.endswith("manifest.json") and "AccessDenied"
    with pytest.raises(PpiscaleError, match=f"cannot write to the store {store}"):
        run(source, store=store, scheduler=s3.scheduler)
    s3.fault = lambda method, path: None
    assert select(store, "FROM interfaces ORDER BY ALL") == published

    # Overnight, one entry changes and one leaves, and the server turns away some of all requests.
    (mirror / "mmCIF/a8/1a8o.cif.gz").write_bytes(data := (mirror / "mmCIF/gb/1gbt.cif.gz").read_bytes())
    s3.fs.pipe_file(f"{source}/mmCIF/a8/1a8o.cif.gz", data)
    (mirror / "pdb/ub/pdb1ubi.ent.gz").unlink()
    s3.fs.rm_file(f"{source}/pdb/ub/pdb1ubi.ent.gz")
    dice, s3.n_faults = random.Random(0), 0
    s3.fault = lambda method, path: s3.n_faults < 6 and dice.random() < 0.05 and "SlowDown"
    summary = run(source, store=store, scheduler=s3.scheduler)
    s3.fault = lambda method, path: None
    assert s3.n_faults and summary.run["n_resumed_batches"] and summary.run["n_removed"] == 1

    assert ppiscale("compact", "--store", store, "--keep-hours", 0, **s3.settings).returncode == 0
    assert without_sources(contents(store)) == without_sources(from_scratch(mirror))


def test_a_lease_refuses_a_live_writer_and_outlives_no_dead_one(s3):
    store = "s3://bucket/leased"

    def lease(number, **holder):
        Location(store).write(f"leases/{number:012d}.json", json.dumps(holder).encode())

    with (
        open_draft(store, CATALOGUE),
        pytest.raises(PpiscaleError, match="locked by another writer"),
        open_draft(store, CATALOGUE),
    ):
        pass
    lease(5, host="elsewhere", pid=1, expires=time.time() + 60)
    with pytest.raises(PpiscaleError, match="process 1 on elsewhere"), open_draft(store, CATALOGUE):
        pass
    lease(5, host="elsewhere", pid=1, expires=time.time() - 1)
    with open_draft(store, CATALOGUE) as stalled:
        stalled.publish()
        lease(7, host="elsewhere", pid=1, expires=0)
        with pytest.raises(PpiscaleError, match="took over"):
            stalled.publish()

    killed = ppiscale("compact", "--store", store, KILL_AT="delete leases:1", **s3.settings)
    assert killed.returncode < 0
    with open_draft(store, CATALOGUE) as draft:
        assert draft.manifest.snapshot == 1


@pytest.mark.parametrize("code", ["ConditionalRequestConflict", "PreconditionFailed"])
def test_a_lost_race_for_the_lease_exits_75(s3, mirror, monkeypatch, code):
    monkeypatch.setattr(s3, "fault", lambda method, path: method == "PUT" and "/leases/" in path and code)
    result = CliRunner().invoke(main, ["run", str(mirror), "--store", "s3://bucket/raced"])
    assert result.exit_code == 75 and "another writer" in result.output


def test_a_server_without_conditional_writes_is_refused(s3, monkeypatch):
    monkeypatch.setattr(s3, "ignores_conditions", True)
    with pytest.raises(PpiscaleError, match="ignores conditional"), open_draft("s3://bucket/lax", CATALOGUE):
        pass
    assert not s3.fs.find("bucket/lax")


def test_a_prefix_with_other_files_is_refused(s3):
    s3.fs.pipe_file("bucket/mine/notes.txt", b"mine")
    with pytest.raises(PpiscaleError, match=r"holds notes\.txt"), open_draft("s3://bucket/mine", CATALOGUE):
        pass


def test_a_missing_bucket_is_a_one_line_error(s3, mirror):
    assert_one_line_error(
        ppiscale("run", mirror, "--store", "s3://nowhere/store", **s3.settings), "s3://nowhere/store"
    )
