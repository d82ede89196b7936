import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from skysea.errors import InputError
from skysea.vision.downloads import public_file

SHA256 = hashlib.sha256(b"sun").hexdigest()


@pytest.fixture
def url(tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(b"sun")
    monkeypatch.delenv("SKYSEA_DATA", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once(url):
    assert public_file("x/a.png", f"{url}/a.png", SHA256).read_bytes() == b"sun"
    assert public_file("x/a.png", f"{url}/gone.png", SHA256).read_bytes() == b"sun"


def test_a_wrong_download_is_not_kept(url, tmp_path):
    with pytest.raises(InputError, match="SKYSEA_DATA"):
        public_file("a.png", f"{url}/a.png", "0" * 64)
    assert not list((tmp_path / "cache").iterdir())


def test_local_files_are_used_and_checked(url, tmp_path, monkeypatch):
    monkeypatch.setenv("SKYSEA_DATA", str(tmp_path))
    assert public_file("a.png", f"{url}/gone.png", SHA256) == tmp_path / "a.png"
    with pytest.raises(InputError, match="SHA-256 differs"):
        public_file("a.png", f"{url}/a.png", "0" * 64)
