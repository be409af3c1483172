"""The Overpass client, against a server that each test starts on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from helpers import run

import hawksbill as hb
from hawksbill.queries import overpass

CAFE = {"type": "node", "id": 1, "lat": 49.2827, "lon": -123.1207, "tags": {"name": "Near"}}
PARK = {"type": "way", "id": 2, "center": {"lat": 49.283, "lon": -123.121}, "nodes": [7, 8]}
FAR = {"type": "node", "id": 3, "lat": 49.29, "lon": -123.12}
WHOLE = json.dumps({"version": 0.6, "elements": [FAR, PARK, CAFE]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.queries += parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["data"]
        if server.status is None:
            server.finished.wait(10)
            return
        self.send_response(server.status)
        for header in server.headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(server.body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.status, server.headers, server.body = [], 200, {}, WHOLE
        server.address = f"http://127.0.0.1:{server.server_port}/api/interpreter"
        server.finished = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()


def ask(server, *options):
    question = "--at=49.28271,-123.12071", "--interest", "300m", "--radius", "200m", "--json"
    return run("nearby", *question, "--overpass", server.address, *options)


def test_the_server_sees_only_the_reported_circle(server):
    answer = json.loads(ask(server, "--filter", "amenity=cafe", "--filter", "wifi").stdout)
    assert [(place["id"], place["name"]) for place in answer["results"]] == [(1, "Near"), (2, None)]
    circle = "{},{lat:.7f},{lon:.7f}".format(answer["retrieval_radius_m"], **answer["reported"])
    assert server.queries == [
        f'[out:json][timeout:60];nwr["amenity"="cafe"]["wifi"](around:{circle});out center;'
    ]


def test_an_empty_reply_is_an_answer(server):
    server.body = '{"elements": []}'
    assert json.loads(ask(server).stdout)["results"] == []


@pytest.mark.parametrize(
    "text", ['x"];node(1);out;//', "x\\", '\\"]', "a&data=b+c%22", "{{bbox}} é 龜 \\u0022"]
)
def test_filter_text_stays_text(server, text):
    key = text.replace("=", "")
    ask(server, "--filter", f"{key}={text}")
    string = r'"((?:[^"\\]|\\u[0-9a-f]{4})*)"'
    query = rf"\[out:json\]\[timeout:60\];nwr\[{string}={string}\]\(around:[-0-9.,]+\);out center;"
    assert [json.loads(f'"{part}"') for part in re.fullmatch(query, server.queries[0]).groups()] == [
        key,
        text,
    ]


def remarked(remark):
    return json.dumps({"elements": [CAFE], "remark": remark})


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            {"body": remarked('runtime error: Query timed out in "query" at line 1 after 61 seconds.')},
            "out of time",
        ),
        (
            {"body": remarked("runtime error: Query run out of memory using about 2048 MB of RAM.")},
            "out of memory",
        ),
        ({"body": remarked("runtime error: open64: 2 No such file")}, "reported an error"),
        ({"body": "<html><p>Error: runtime error</p></html>"}, "not Overpass JSON"),
        ({"body": WHOLE[:-2]}, "cut short"),
        ({"body": ""}, "cut short"),
        ({"body": "{}"}, "not Overpass JSON"),
        ({"body": '{"elements": {}}'}, "not Overpass JSON"),
        ({"body": '{"elements": [{"type": "way", "id": 1}]}'}, "position"),
        ({"body": "[" * 100_000}, "not Overpass JSON"),
        ({"body": WHOLE + " " * 300_000}, "is over"),
        ({"headers": {"Content-Length": "9999"}}, "cut short"),
        (
            {"headers": {"Transfer-Encoding": "chunked"}, "body": f"{len(WHOLE):x}\r\n{WHOLE}\r\n"},
            "cut short",
        ),
        ({"status": 307, "headers": {"Location": "/elsewhere"}}, "redirects"),
        ({"status": 429}, "rate limit"),
        ({"status": 504}, "busy"),
        ({"status": 500}, "HTTP 500"),
        ({"status": None}, "took over 1 s"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_an_error_and_is_not_retried(server, monkeypatch, reply, cause):
    monkeypatch.setattr(overpass, "MAX_REPLY_BYTES", 200_000)
    monkeypatch.setattr(overpass, "QUEUE_S", 20 if reply.get("status", 200) else 0)
    vars(server).update(reply)
    result = ask(server, "--timeout", 1)
    assert result.exit_code == 2
    assert list(json.loads(result.stdout)) == ["error"]
    assert cause in result.stderr
    assert len(server.queries) == 1


@pytest.mark.parametrize(
    "address", ["", "interpreter", "file:///places.json", "http://", "http://[", "http://:x"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(hb.InputError, match="--overpass"):
        overpass.Overpass(address)
