import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from skysea.errors import InputError
from skysea.vision.downloads import public_file

SHA256 = hashlib.sha256(b"sun").hexdigest()


class Handler(SimpleHTTPRequestHandler):
    """`/broken-N` breaks off its first N answers."""

    def do_GET(self):
        if not self.path.startswith("/broken"):
            return super().do_GET()
        self.server.asked = asked = getattr(self.server, "asked", 0) + 1
        self.send_response(200)
        self.send_header("Content-Length", "3")
        self.end_headers()
        self.wfile.write(b"sun" if asked > int(self.path[-1]) else b"s")


@pytest.fixture
def url(tmp_path, monkeypatch):
    (tmp_path / "a.png").write_bytes(b"sun")
    monkeypatch.delenv("SKYSEA_DATA", raising=False)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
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


def test_a_broken_download_is_tried_again_and_no_half_is_kept(url, tmp_path):
    assert public_file("a.png", f"{url}/broken-2", SHA256).read_bytes() == b"sun"
    with pytest.raises(InputError, match=r"broken-9: save it as b\.png"):
        public_file("b.png", f"{url}/broken-9", SHA256)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["a.png"]


def test_offline_the_message_says_what_to_fetch_and_where_to_put_it(url, free_port):
    with pytest.raises(InputError, match=rf"127.0.0.1:{free_port}/a.png: save it as x/a.png in a folder.*SKYSEA_DATA"):
        public_file("x/a.png", f"http://127.0.0.1:{free_port}/a.png", SHA256)
