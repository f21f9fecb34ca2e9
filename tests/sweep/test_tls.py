import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ppiscale.engine import tls
from ppiscale.engine.keys import new_key


def test_a_broken_connection_does_not_end_its_neighbour(tmp_path, monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "sslsocket_class", ssl.SSLSocket)
    tls.dask_setup()
    (pem := tmp_path / "key.pem").write_text("".join(new_key()))
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=pem)
    server.load_cert_chain(pem)
    client.check_hostname, client.verify_mode = False, ssl.CERT_NONE

    def connected():
        with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
            theirs = pool.submit(lambda: server.wrap_socket(listener.accept()[0], server_side=True))
            ours = client.wrap_socket(socket.create_connection(listener.getsockname()))
            theirs.result().send(b"!")
        assert ours.recv(1) == b"!"
        ours.setblocking(False)
        return ours, theirs.result()

    (broken, gone), (healthy, peer) = connected(), connected()
    with broken, healthy, peer:
        gone.close()
        with pytest.raises(ConnectionError):
            for _ in range(100):
                broken.send(b"?")
                time.sleep(0.02)
        with pytest.raises(ssl.SSLWantReadError):
            healthy.recv(1)
