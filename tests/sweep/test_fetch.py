import gzip
import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from ppiscale.cli import main
from ppiscale.mirror.listing import Listing
from ppiscale.sweep.job import make_job


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on loopback, whose first answer is a 503."""
    folder = tmp_path / "site"
    folder.mkdir()
    hiccups = [503]

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(hiccups.pop()) if hiccups else super().do_GET()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("PPISCALE_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield folder
        server.shutdown()


def fetch(*arguments):
    return CliRunner().invoke(main, ["fetch", *arguments])


def test_entries_land_in_a_mirror_and_are_fetched_again_only_when_newer(site, tmp_path):
    for name in ("1uby", "4mdh", "pdb_00017u1t"):
        (site / f"{name}.cif.gz").write_bytes(gzip.compress(name.encode()))
    assert fetch("1UBY,", "pdb_00004MDH", "pdb_00017u1t").exit_code == 0
    assert sorted(Listing(["mirror"], "/store").files) == ["pdb_00001uby", "pdb_00004mdh", "pdb_00017u1t"]
    assert "up to date" in fetch("1uby").output

    (site / "1uby.cif.gz").write_bytes(gzip.compress(b"revised"))
    os.utime(site / "1uby.cif.gz", (2**32, 2**32))
    fetch("1uby")
    assert gzip.decompress((tmp_path / "mirror/mmCIF/ub/1uby.cif.gz").read_bytes()) == b"revised"


def test_a_bad_download_leaves_nothing_and_stops_no_other(site, tmp_path):
    (site / "1cut.cif.gz").write_bytes(gzip.compress(b"data" * 100)[:-9])
    (site / "1htm.cif.gz").write_text("<html>Sign in</html>")
    (site / "1uby.cif.gz").write_bytes(gzip.compress(b"data"))
    result = fetch("1cut", "1htm", "9zzz", "../x", "1uby")
    assert result.exit_code == 1
    assert all(
        cause in result.output
        for cause in ("1cut.cif.gz is not", "1htm.cif.gz is not", "404", "not a PDB id")
    )
    assert [path.name for path in (tmp_path / "mirror").rglob("*") if path.is_file()] == ["1uby.cif.gz"]


def test_swissprot_becomes_the_default_database(site, tmp_path):
    (site / "uniprot_sprot.fasta.gz").write_bytes(gzip.compress(b">sp|P1\nMKV\n"))
    assert make_job(sources=["m"], store="s").sequences is None
    saved = fetch("swissprot").output.strip()
    assert make_job(sources=["m"], store="s").sequences == saved
    assert make_job(sources=["m"], store="s", sequences="").sequences is None
