"""Who may talk to the dashboard: this machine's own browser tabs, or those with the token."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from werkzeug import Response

from ppiscale.dashboard.context import this_page
from ppiscale.errors import PpiscaleError

MIN_TOKEN = 16
COOKIE = "ppiscale"
PUBLIC_ENDPOINTS = ("health", "static", "shared_style")
HEADERS = {
    # Mol* builds functions from strings as it loads. Inline scripts and every other host stay shut out.
    "Content-Security-Policy": "default-src 'self' data:; script-src 'self' 'unsafe-eval'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(host: str, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise PpiscaleError(
            f"listening on {host!r} lets other machines in, so it needs a token: set PPISCALE_TOKEN, "
            "for example to the output of `openssl rand -hex 16`"
        )
    if token and len(token) < MIN_TOKEN:
        raise PpiscaleError(f"the token is too easy to guess: it needs {MIN_TOKEN} characters or more")


def protect(app: Flask, token: str | None) -> None:
    @app.before_request
    def admit() -> Response | None:
        if request.endpoint in PUBLIC_ENDPOINTS:
            return None
        if request.method not in ("GET", "HEAD") and not _is_same_origin():
            abort(403, "Another web page sent this request, so it was refused.")
        if token:
            return _check_token(token)
        # A hostile site can point its own name at 127.0.0.1, and would then count as the same origin.
        if not is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            abort(403, "Without a token, the dashboard answers only as localhost or 127.0.0.1.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        if response.mimetype == "text/html":  # or Back would show decided entries as open
            response.cache_control.no_store = True
        return response


def _is_same_origin() -> bool:
    """Browsers set these headers themselves on every POST. A client that sends neither is no browser."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return request.headers.get("Origin") in (None, f"http://{request.host}", f"https://{request.host}")


def _check_token(token: str) -> Response | None:
    expected = _digest(token)
    is_upload = request.mimetype == "multipart/form-data"  # read only once the visitor is let in
    typed = (request.args if is_upload else request.values).get("token")
    if typed and hmac.compare_digest(_digest(typed), expected):
        response = redirect(this_page(token=None), 303)  # which takes the token out of the address bar
        over_tls = request.headers.get("Origin", "").startswith("https:")  # a proxy hides the scheme
        response.set_cookie(COOKIE, expected, httponly=True, samesite="Lax", secure=over_tls)
        return response
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    offers = (request.cookies.get(COOKIE, ""), _digest(bearer))
    if not any(hmac.compare_digest(offer.encode(), expected.encode()) for offer in offers):
        abort(
            401,
            "That is not the token." if typed else "This dashboard asks for the token it was started with.",
        )
    return None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
