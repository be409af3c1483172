"""The page's addresses."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from flask import Flask, Response, abort, jsonify, render_template, request, send_from_directory
from werkzeug.exceptions import HTTPException

from hawksbill import __version__
from hawksbill.errors import HawksbillError, fault
from hawksbill.report import html, maps
from hawksbill.utility.plane import Cloud
from hawksbill.web.form import Form
from hawksbill.web.guard import guard
from hawksbill.web.session import Session
from hawksbill.web.uploads import MOST_FILES, MOST_MB, TOO_LARGE, Uploads

_STATIC = files("hawksbill.web") / "static"
_SCRIPTS = ("shared.js", "data.js", "preview.js", "region.js", "columns.js", "download.js")
_ASSETS = {
    "page.js": [*(html.STATIC / name for name in html.SCRIPTS), *(_STATIC / name for name in _SCRIPTS)],
    "page.css": [*(html.STATIC / name for name in html.STYLES), _STATIC / "page.css"],
    "icon.svg": [_STATIC / "icon.svg"],
}
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_EXAMPLE = "melaka-nests.csv"


def make_app(uploads: Uploads, *, host: str, token: str, key: Path | None, stop: Callable[[], None]) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder="static")
    app.config["MAX_CONTENT_LENGTH"] = MOST_MB * 10**6
    guard(app, host=host, token=token)
    session = Session(uploads, key)
    _add_page(app, token, stop)
    _add_files(app, session)
    _add_jobs(app, session)
    app.register_error_handler(Exception, lambda error: _failure(error, uploads))
    return app


def _add_page(app: Flask, token: str, stop: Callable[[], None]) -> None:
    @app.get("/")
    def page() -> str:
        limits = {"most_mb": MOST_MB, "most_files": MOST_FILES, "too_large": TOO_LARGE}
        return render_template("page.html", token=token, version=__version__, **limits)

    @app.get("/assets/<name>")
    def asset(name: str) -> Response:
        parts = _ASSETS.get(name) or abort(404)
        return Response(b"\n".join(part.read_bytes() for part in parts), mimetype=_TYPES[Path(name).suffix])

    @app.get("/example")
    def example() -> Response:
        """A wheel has it beside this file, and a checkout among its examples."""
        here = Path(__file__).parent
        return send_from_directory(
            here if (here / _EXAMPLE).exists() else here.parents[2] / "examples", _EXAMPLE
        )

    @app.post("/quit")
    def quit() -> Response:
        response = jsonify({})
        response.call_on_close(stop)
        return response


def _add_files(app: Flask, session: Session) -> None:
    uploads = session.uploads

    @app.post("/uploads")
    def begin() -> dict[str, str]:
        return {"id": uploads.new().folder.name}

    @app.put("/uploads/<id>")
    def add(id: str) -> dict[str, str]:
        if not uploads[id].has_room(request.content_length or 0):
            abort(413)
        uploads[id].add(request.args.getlist("name"), request.stream)
        return {}

    @app.delete("/uploads/<id>")
    def remove(id: str) -> dict[str, str]:
        uploads.remove(id)
        return {}

    @app.get("/releases/<id>/<name>")
    def released(id: str, name: str) -> Response:
        folder = session.releases.get(id) or abort(404)
        return send_from_directory(folder, name, as_attachment=True, mimetype="application/octet-stream")


def _add_jobs(app: Flask, session: Session) -> None:
    jobs: dict[str, Callable[[Form], Any]] = {
        "overview": session.overview,
        "truth": lambda form: _binary(session.preview(form.reading).truth),
        "published": lambda form: _binary(session.published(form)),
        "figures": session.figures,
        "outline": session.outline,
        "charts": lambda form: session.preview(form.reading).charts,
        "columns": session.columns,
        "release": session.release,
    }

    @app.post("/jobs/<name>")
    def job(name: str) -> Any:
        return (jobs.get(name) or abort(404))(Form.parse(request.get_json(), session.uploads))

    @app.get("/progress/<id>")
    def progress(id: str) -> list[Any]:
        return list(session.progress.get(id, ()))

    @app.post("/coast")
    def coast() -> list[Any]:
        return list(maps.coast_view(maps.Box(*map(float, request.get_json())), np.empty(0), np.empty(0)))


def _binary(points: Cloud) -> Response:
    """All the latitudes and then all the longitudes, which the page reads with no parsing."""
    return Response(np.concatenate([points.lat, points.lon]).tobytes(), mimetype="application/octet-stream")


def _failure(error: Exception, uploads: Uploads) -> tuple[dict[str, Any], int]:
    if isinstance(error, HTTPException):
        return {"error": TOO_LARGE if error.code == 413 else error.description}, error.code or 500
    if isinstance(error, HawksbillError):  # an answer for the user, and no fault of the request
        return {"error": uploads.reworded(str(error))}, 200
    if isinstance(error, OSError):
        return {"error": f"{error.strerror or type(error).__name__}. Check the space on this computer."}, 500
    return {"error": fault(error)}, 500
