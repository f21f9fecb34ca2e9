"""Servers on loopback for the browsers to visit."""

import http.client
import ssl
import subprocess
import threading
from contextlib import contextmanager

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


class Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@contextmanager
def serving(app, tls=None):
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=Quiet, ssl_context=tls)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


def tls_proxy(backend, folder):
    """Like a plain nginx `proxy_pass`, it tells the backend neither the scheme nor the public host."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)

    @Request.application
    def forward(request):
        connection = http.client.HTTPConnection(backend.removeprefix("http://"))
        headers = {name: value for name, value in request.headers if name != "Host"}
        connection.request(request.method, request.environ["RAW_URI"], request.get_data(), headers)
        with connection.getresponse() as answer:
            return Response(answer.read(), answer.status, answer.getheaders())

    return serving(forward, tls)
