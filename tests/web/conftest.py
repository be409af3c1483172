import os
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from helpers import KEY

import hawksbill as hb
from hawksbill.web.app import make_app
from hawksbill.web.uploads import Uploads


class Client:
    """The server's addresses, called as the page calls them, with no socket."""

    def __init__(self, folder):
        self.folder = folder
        self.app = make_app(Uploads(folder), host="localhost", token="secret", key=None, stop=None)

    def call(self, method, path, query=None, **options):
        query = {"token": "secret"} | (query or {})
        return self.app.test_client().open(path, method=method, query_string=query, **options)

    def upload(self, files):
        """`files` maps a name, or a tuple of folders and a name, to its bytes."""
        id = self.call("POST", "/uploads").json["id"]
        for name, content in files.items():
            assert self.call("PUT", f"/uploads/{id}", {"name": name}, data=content).json == {}
        return id

    def job(self, name, data, **fields):
        response = self.call("POST", f"/jobs/{name}", json={"data": data, "radius": "1km"} | fields)
        assert response.status_code == 200, response.text
        return response.json if response.is_json else response.data

    def fetch(self, release, part):
        with self.call("GET", f"/releases/{release['id']}/{release[part]}") as response:
            return response.data


@pytest.fixture(autouse=True)
def own_key(home):
    """The same key in every run, so that downloads and their audits repeat."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hb.Key, "generate", lambda: hb.Key(KEY))
        hb.key()


@pytest.fixture
def client(tmp_path_factory):
    return Client(tmp_path_factory.mktemp("uploads"))


@pytest.fixture
def start(tmp_path_factory):
    """Starts `hawksbill ui`. Each server has `.address`, `.origin`, and `.temporary`, which they all share."""
    temporary, servers = tmp_path_factory.mktemp("temporary"), []

    def started():
        command = [sys.executable, "-m", "hawksbill", "ui", "--no-browser"]
        environment = os.environ | {"TMPDIR": str(temporary)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        servers.append(server := subprocess.Popen(command, env=environment, encoding="utf-8", **pipes))
        server.address, server.temporary = server.stdout.readline().strip(), temporary
        server.origin = f"http://{urlsplit(server.address).netloc}"
        return server

    yield started
    for server in servers:
        server.kill()
        server.communicate()
