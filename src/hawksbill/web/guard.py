"""Keeping the page from other users, other sites and other hosts."""

import secrets

from flask import Flask, Response, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # true points must not reach the browser's disk
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = (
    "Refused. Open the whole address that hawksbill ui printed. It changes each time that Hawksbill starts.\n"
)


def guard(app: Flask, *, host: str, token: str) -> None:
    """The token is never a cookie, which a browser would also send to every other port of this computer."""

    @app.before_request
    def admit() -> Response | None:
        known = secrets.compare_digest(request.args.get("token", "").encode(), token.encode())
        own = request.headers.get("Host") == host and request.origin in (None, f"http://{host}")
        return None if known and own else Response(_REFUSAL, 403, mimetype="text/plain")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
