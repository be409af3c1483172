"""The real process: its address, who it answers, and what it leaves behind."""

import json
import os
import re
import signal
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from helpers import run

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and file modes")


def ask(server, method, path, *, query="", body=None, headers=None):
    address = urlsplit(server.address)
    connection = HTTPConnection(address.netloc, timeout=30)
    connection.request(method, f"{path}?{address.query}&{query}", body, headers or {})
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def upload(server):
    id = json.loads(ask(server, "POST", "/uploads")[1])["id"]
    ask(server, "PUT", f"/uploads/{id}", query="name=nests.csv", body=b"lat,lon\n2.3161,102.0704\n")
    (path,) = server.temporary.rglob(f"{id}/nests.csv")
    return path


def test_it_prints_its_address_checks_the_host_and_quits(start):
    server = start()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", server.address)
    assert ask(server, "GET", "/")[0] == 200
    assert ask(server, "GET", "/", headers={"Host": "elsewhere.test"})[0] == 403
    upload(server)
    assert ask(server, "POST", "/quit")[0] == 200
    log = "".join(server.communicate(timeout=30))
    assert server.returncode == 0
    assert not list(server.temporary.iterdir())
    assert "token" not in log and "nests" not in log


def test_a_large_upload_is_refused_before_it_is_sent(start):
    server = start()
    path = f"/uploads/{upload(server).parent.name}"
    status, text = ask(server, "PUT", path, query="name=big.csv", headers={"Content-Length": str(10**9)})
    assert status == 413
    assert "200 MB" in text and "hawksbill protect" in text


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_uploads_are_private_and_go_when_it_is_stopped(start, name):
    server = start()
    upload(server)
    assert [folder.stat().st_mode & 0o777 for folder in server.temporary.iterdir()] == [0o700]
    server.send_signal(getattr(signal, name))
    assert server.wait(30) == 0
    assert not list(server.temporary.iterdir())


def test_the_next_start_sweeps_up_after_a_kill_and_spares_a_live_server(start):
    killed, live = start(), start()
    left, in_use = upload(killed), upload(live)
    killed.kill()
    killed.wait()
    assert left.exists()
    start()
    assert not left.exists()
    assert in_use.exists()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("ui", "--no-browser", "--port", port := taken.getsockname()[1])
    assert result.exit_code == 2
    assert f"Port {port} is taken" in result.stderr
