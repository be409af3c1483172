"""OpenStreetMap places from an Overpass server that the user names."""

import http.client
import json
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any
from urllib.parse import urlencode, urlsplit

from hawksbill import __version__
from hawksbill.errors import InputError
from hawksbill.queries.providers import Place, ProviderError, parse_filters

MAX_REPLY_BYTES = 100_000_000
QUEUE_S = 20  # a server may hold a request for 15 s before it starts

_CONNECTIONS: dict[str, type[http.client.HTTPConnection]] = {
    "http": http.client.HTTPConnection,
    "https": http.client.HTTPSConnection,
}
_HEADERS = {"Content-Type": "application/x-www-form-urlencoded", "User-Agent": f"hawksbill/{__version__}"}
_SMALLER = "Add a --filter, or ask for a smaller area."
_STATUSES = {
    400: "it rejected the query.",
    404: "there is nothing at that path, which usually ends in /api/interpreter.",
    429: "you are over its rate limit. Wait before you ask again.",
    504: "it is too busy. Ask again later.",
}


class Overpass:
    """A provider that sends one request a question, to `address` alone: no retry, redirect or proxy."""

    def __init__(self, address: str, *, filter: str | Sequence[str] = (), timeout_s: int = 60) -> None:
        try:
            url = urlsplit(address)
            self._connection, self._host, self._port = _CONNECTIONS[url.scheme], url.hostname or "", url.port
            usable = self._host and url.username is None
        except ValueError, KeyError:
            usable = False
        if not usable:
            raise InputError(
                "--overpass must be an address like https://HOST/api/interpreter, with no password."
            )
        if not isinstance(timeout_s, int) or not 1 <= timeout_s <= 3600:
            raise InputError("--timeout must be a whole number of seconds, from 1 to 3600.")
        self._path = (url.path or "/") + (url.query and f"?{url.query}")
        self._timeout_s = timeout_s
        tests = ([key] if value is None else [key, value] for key, value in parse_filters(filter))
        self._selector = "".join(f"[{'='.join(map(_quoted, test))}]" for test in tests)

    def __call__(self, lat: float, lon: float, radius_m: float) -> list[Place]:
        tagged = "" if self._selector else "(if:count_tags()>0)"  # the rest are corners of ways
        query = (
            f"[out:json][timeout:{self._timeout_s}];"
            f"nwr{self._selector}(around:{radius_m:.0f},{lat:.7f},{lon:.7f}){tagged};out center;"
        )
        return self._places(self._post(query))

    def _post(self, query: str) -> bytes:
        patience_s = self._timeout_s + QUEUE_S
        deadline = time.monotonic() + patience_s
        try:
            port = self._port or self._connection.default_port
            with closing(self._connection(self._host, port, timeout=patience_s)) as connection:
                connection.request("POST", self._path, urlencode({"data": query}), _HEADERS)
                with connection.getresponse() as reply:
                    return self._body(reply, deadline)
        except TimeoutError:
            raise self._failure(f"it took over {patience_s} s. Raise --timeout, or add a --filter.") from None
        except http.client.IncompleteRead:
            raise self._failure("its reply was cut short.") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise self._failure(f"the connection failed ({cause}). Check the address.") from None

    def _body(self, reply: http.client.HTTPResponse, deadline: float) -> bytes:
        if 300 <= reply.status < 400:
            raise self._failure("it redirects, which is never followed. Give the final address.")
        if reply.status != 200:
            raise self._failure(
                f"{_STATUSES.get(reply.status, 'it reported an error.')} (HTTP {reply.status})"
            )
        body = bytearray()
        while chunk := reply.read1(1 << 16):
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise self._failure(f"its reply is over {MAX_REPLY_BYTES // 10**6} MB. {_SMALLER}")
            if time.monotonic() > deadline:
                raise TimeoutError
        if reply.length:
            raise http.client.IncompleteRead(b"")
        return bytes(body)

    def _places(self, body: bytes) -> list[Place]:
        try:
            reply = json.loads(body)
            # A query that runs out of time or memory still gets 200, with the elements so far and a remark.
            if remark := str(reply.get("remark") or ""):
                lacking = "memory" if "memory" in remark else "time" if "timed out" in remark else None
                cause = (
                    f"it ran out of {lacking}. {_SMALLER}"
                    if lacking
                    else "it reported an error in its reply."
                )
                raise self._failure(cause)
            if isinstance(reply["elements"], list):
                return [_place(element) for element in reply["elements"]]
        except ValueError, KeyError, TypeError, AttributeError, RecursionError:
            pass
        raise self._failure("its reply is cut short, or is not Overpass JSON with a position for each place.")

    def _failure(self, cause: str) -> ProviderError:
        return ProviderError(f"There is no answer from the Overpass server at {self._host}: {cause}")


def _quoted(text: str) -> str:
    """An Overpass string. What could end it is written as an escape that holds no quote."""
    return '"' + text.replace("\\", "\\u005c").replace('"', "\\u0022") + '"'


def _place(element: dict[str, Any]) -> Place:
    point, tags = element.get("center", element), element.get("tags", {})
    lat, lon = float(point["lat"]), float(point["lon"])
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError
    return {
        "type": element["type"],
        "id": element["id"],
        "lat": lat,
        "lon": lon,
        "name": tags.get("name"),
        "tags": tags,
    }
