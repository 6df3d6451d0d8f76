"""What is kept of uploads is bounded."""

import anyio
import pytest
from media_makers import photo_path
from starlette.requests import ClientDisconnect, Request

from shotdex.errors import UserError
from shotdex.web import uploads

PHOTO = photo_path("rocket").read_bytes()


def receive(store, is_whole=True):
    messages = [
        {"type": "http.request", "body": PHOTO, "more_body": not is_whole},
        {"type": "http.disconnect"},
    ]

    async def next_message():
        return messages.pop(0)

    scope = {"type": "http", "headers": [(b"content-length", b"%d" % len(PHOTO))]}
    return anyio.run(store.receive, Request(scope, next_message), "a.jpg")


@pytest.mark.parametrize(("limit", "value"), [("_KEPT_FILES", 2), ("_KEPT_BYTES", 2 * len(PHOTO))])
def test_the_oldest_makes_room(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(uploads, limit, value)
    store = uploads.Uploads(tmp_path)
    first, *rest = (receive(store) for _ in range(3))
    assert set(tmp_path.glob("*/*")) == {upload.path for upload in rest}
    with pytest.raises(UserError, match="no longer on the server"):
        store.get(first.id)


def test_one_that_is_broken_off_leaves_nothing(tmp_path):
    with pytest.raises(ClientDisconnect):
        receive(uploads.Uploads(tmp_path), is_whole=False)
    assert not any(tmp_path.iterdir())
