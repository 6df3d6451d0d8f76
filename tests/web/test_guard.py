import http.client
import socket

import pytest

from shotdex.errors import UserError
from shotdex.web.guard import token_for

TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:80", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
    ],
)
def test_only_loopback_names_are_answered(client, host, status):
    assert client.get("/api/library", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_may_only_link_to_the_page(client, ids, library, headers):
    pair = f"/api/not-copies/{ids['original.mp4']}/{ids['excerpt.mp4']}"
    assert client.put(pair, headers=headers).status_code == 403
    assert not (library / "marks.sqlite").exists()
    assert client.get("/api/status", headers=headers).status_code == 403
    page = client.get("/", headers=headers)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"] and page.is_success


@pytest.mark.parametrize(
    ("path", "limit"),
    [("/api/examples?name=a.mp4", 200), ("/api/traces?name=a.mp4", 1000), ("/api/export", 2)],
)
def test_a_large_upload_is_refused_before_it_is_sent(client, path, limit):
    connection = http.client.HTTPConnection("127.0.0.1", client.base_url.port, timeout=60)
    connection.request("POST", path, headers={"Content-Length": str(limit * 10**6 + 1)})
    answer = connection.getresponse()
    assert answer.status == 413 and f"{limit} MB" in answer.read().decode()
    connection.close()
    assert client.post(path, content=iter([b"of no stated length"])).status_code == 411


def test_only_the_content_that_was_indexed_is_served(client, ids, footage, tmp_path):
    for path in ("videos/..%2Fcatalogue.sqlite/file", "../static/..%2Fapp.py", "videos/x/file"):
        assert client.get(f"/api/{path}").status_code == 404
    assert client.get("/api/search?example=../../x").status_code == 404
    (other := tmp_path / "private.txt").write_text("private")
    file, address = footage / "numbers.avi", f"/api/videos/{ids['numbers.avi']}/file"
    kept = file.rename(tmp_path / "kept")
    file.symlink_to(other)
    try:
        assert "has changed" in client.get(address).json()["error"]
    finally:
        kept.replace(file)
    assert client.get(address).content == file.read_bytes()


def test_beyond_loopback_there_is_always_a_token():
    assert token_for("127.0.0.1", None) is None and token_for("::1", None) is None
    assert len({token_for(host, None) for host in ("0.0.0.0", "::", "", "nas.test")} - {None}) == 4
    with pytest.raises(UserError, match="16 or more"):
        token_for("0.0.0.0", "short")


def test_a_token_is_needed_for_everything(serving, tmp_path):
    with serving(tmp_path, SHOTDEX_TOKEN=TOKEN) as client:
        for path in ("/", "/static/app.js", "/api/library", "/?token=wrong-é"):
            assert client.get(path).status_code == 401
        assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        assert "HttpOnly" in client.get(f"/?token={TOKEN}").headers["Set-Cookie"]
        assert client.get("/").is_success
        assert (
            client.post("/api/copies", headers={"Origin": "http://other.test"}).status_code == 403
        )


def test_a_port_in_use_is_one_clear_line(shotdex, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = shotdex(
            "serve", "--port", taken.getsockname()[1], "--library", tmp_path, check=False
        )
    assert done.code == 1 and done.err.count("\n") == 1 and "another --port" in done.err
