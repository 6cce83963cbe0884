import socket

import pytest
from huggingface_hub import get_session
from huggingface_hub.utils import http_backoff, httpx
from tooldefer.manifest.hub.session import bounded_requests


def test_the_time_limit_outlasts_a_failed_connection_and_the_session_is_left_as_it_was(monkeypatch):
    monkeypatch.setenv("TOOLDEFER_HUB_TIMEOUT", "1")
    session = get_session()
    hooks_before = {event: list(hooks) for event, hooks in session.event_hooks.items()}
    with socket.socket() as server, bounded_requests():
        server.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(httpx.NetworkError, match="refused"):
            http_backoff("GET", url, max_retries=0)
        assert get_session() is session

        server.listen()
        with pytest.raises(httpx.ReadTimeout):
            http_backoff("GET", url, max_retries=0, timeout=None)
    assert session.event_hooks == hooks_before
