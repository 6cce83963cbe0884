import gzip
import math
import subprocess
import sys
import time
from email.utils import formatdate
from threading import Barrier

import pytest
from chat_server import chat_server, completion, prompt_of
from tooldefer.runtime.models import Endpoint, Journal, Reply, ask
from tooldefer.source import CheckError, InputError


def requests(*texts):
    return [[{"role": "user", "content": text}] for text in texts]


def endpoint(server, name="m", **settings):
    return Endpoint(name, server.url, **settings)


def test_requests_run_at_once_and_replies_keep_their_order():
    together = Barrier(4, timeout=20)

    def answer(body):
        together.wait()
        return prompt_of(body).upper()

    with chat_server(answer) as server:
        replies = ask(endpoint(server, concurrency=4, api_key="secret"), requests(*"abcd"), 9)
    assert [reply.content for reply in replies] == list("ABCD")
    sent = server.seen[0]
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", "Bearer secret")
    assert (sent.body["model"], sent.body["max_tokens"], sent.body["temperature"]) == ("m", 9, 0)


def test_confidence_is_the_probability_of_the_whole_reply():
    with chat_server(lambda _: completion("x", [math.log(0.5), math.log(0.8)], "length")) as server:
        [reply] = ask(endpoint(server), requests("a"), 2)
    assert reply.confidence == pytest.approx(0.4)
    assert reply.truncated


def test_a_server_that_refuses_logprobs_is_asked_without():
    with chat_server(
        lambda body: (422, b"Unsupported: logprobs") if "logprobs" in body else "fine"
    ) as server:
        replies = ask(endpoint(server, concurrency=1, retries=0), requests("a", "b"), 9)
    assert replies == [Reply("fine"), Reply("fine")]
    assert len(server.seen) == 3


def test_a_passing_fault_is_retried():
    answers = iter([(503, b"busy"), (429, b"slow down", {"Retry-After": "0"}), "fine"])
    with chat_server(lambda _: next(answers)) as server:
        assert ask(endpoint(server), requests("a"), 9) == [Reply("fine")]


@pytest.mark.parametrize(
    "asked",
    [
        lambda: {"Retry-After": "30"},
        lambda: {"Retry-After": "29.5"},
        lambda: {"Retry-After": formatdate(time.time() + 30, usegmt=True)},
        lambda: {"Retry-After": "90", "retry-after-ms": "30000"},
    ],
    ids=["seconds", "fraction", "date", "milliseconds"],
)
def test_every_form_of_retry_after_is_waited_for(asked, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    with chat_server(lambda _: "fine" if waits else (429, b"slow down", asked())) as server:
        assert ask(endpoint(server), requests("a"), 9) == [Reply("fine")]
    assert waits == [pytest.approx(28, abs=8)]


@pytest.mark.parametrize("key", [None, "secret"])
def test_nothing_from_openais_environment_variables_is_sent(key, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\napi-key: private")
    with chat_server(lambda _: "fine") as server, chat_server(lambda _: "wrong") as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        assert ask(endpoint(server, api_key=key), requests("a"), 9) == [Reply("fine")]
    [sent] = server.seen
    assert "private" not in str(sent.headers)
    assert sent.headers["Authorization"] == (key and "Bearer secret")


def test_a_urls_query_is_kept_and_a_compressed_answer_is_read():
    answer = (200, gzip.compress(completion("fine")[1]), {"Content-Encoding": "gzip"})
    with chat_server(lambda _: answer) as server:
        model = Endpoint("m", f"{server.url}/chat/completions?api-version=1")
        assert ask(model, requests("a"), 9) == [Reply("fine")]
    assert server.seen[0].path == "/v1/chat/completions?api-version=1"


def test_a_program_ends_though_a_call_waits_to_be_tried_again():
    program = """
import sys
from tooldefer.runtime.models import Endpoint
model = Endpoint("m", sys.argv[1])
assert "openai" not in sys.modules
next(model.complete([[{"role": "user", "content": text}] for text in "ab"], 9))
"""
    both = Barrier(2, timeout=20)

    def answer(body):
        both.wait()
        return "fine" if prompt_of(body) == "a" else (429, b"later", {"Retry-After": "110"})

    with chat_server(answer) as server:
        subprocess.run([sys.executable, "-c", program, server.url], check=True, timeout=100)


def test_progress_counts_the_distinct_requests():
    told = []
    with chat_server(lambda _: "fine") as server:
        ask(endpoint(server), requests(*"aba"), 9, role="judge", progress=lambda *a: told.append(a))
    assert told == [("judge", 0, 2), ("judge", 1, 2), ("judge", 2, 2)]


def drip(handler):
    handler.send_response(200)
    handler.end_headers()
    for _ in range(1000):
        handler.wfile.write(b" ")
        time.sleep(0.02)


FAULTS = {
    "server error": ((500, b"<html>oops</html>"), "HTTP 500", 2),
    "refusal": ((401, b"bad key secret"), "HTTP 401", 1),
    "redirect": ((307, b"", {"Location": "/elsewhere"}), "HTTP 307", 1),
    "html": ((200, b"<html>"), "not a chat completion", 2),
    "empty": ((200, b""), "not a chat completion", 2),
    "no choice": ((200, b'{"choices":[]}'), "not a chat completion", 2),
    "wrong type": ((200, b'{"choices":[{"message":{"content":7}}]}'), "not a chat completion", 2),
    "nested": ((200, b"[" * 100_000), "nested", 2),
    "huge": ((200, b" " * 5_000_000), "longer than", 2),
    "cut short": ((200, b"{", {"Content-Length": 99}), "cannot reach", 2),
    "bad gzip": ((200, b"plain", {"Content-Encoding": "gzip"}), "cannot reach", 2),
    "hang-up": (lambda handler: None, "cannot reach", 2),
    "silence": (lambda handler: time.sleep(2), "no reply within", 2),
    "drip": (drip, "no reply within", 2),
}


@pytest.mark.parametrize(("said", "error", "tries"), FAULTS.values(), ids=FAULTS)
def test_a_lasting_fault_is_an_error_reply_after_bounded_tries(said, error, tries):
    timeout = 0.3 if error == "no reply within" else 30
    with chat_server(lambda _: said) as server:
        [reply] = ask(
            endpoint(server, retries=1, timeout=timeout, api_key="secret"), requests("a"), 9
        )
    assert error in reply.error
    assert "secret" not in reply.error
    assert (reply.content, len(server.seen)) == ("", tries)


@pytest.mark.parametrize(("status", "asked"), [(500, 16), (400, 40)])
def test_a_dead_server_is_given_up_on_but_not_one_that_rejects_requests(status, asked):
    with chat_server(lambda _: (status, b"no")) as server:
        replies = ask(endpoint(server, retries=0, concurrency=1), requests(*map(str, range(40))), 9)
    assert all(reply.error for reply in replies)
    assert len(server.seen) == asked


@pytest.mark.parametrize("url", ["", "localhost:8000", "http://"])
def test_an_endpoint_must_be_a_web_address(url):
    with pytest.raises(InputError, match="URL like"):
        Endpoint("m", url)


def test_a_journal_resumes_with_only_the_failed_and_the_torn_call(tmp_path):
    path, broken = tmp_path / "journal", {"b"}
    with chat_server(
        lambda body: (400, b"no") if prompt_of(body) in broken else prompt_of(body) * 2
    ) as server:
        model = endpoint(server, concurrency=1)
        ask(model, requests(*"abca"), 9, Journal(path))
        assert len(server.seen) == 3
        path.write_bytes(path.read_bytes()[:-5])
        broken.clear()
        for _ in range(2):
            replies = ask(model, requests(*"abca"), 9, Journal(path))
        assert [reply.content for reply in replies] == ["aa", "bb", "cc", "aa"]
        assert [prompt_of(sent.body) for sent in server.seen[3:]] == ["b", "c"]
        ask(endpoint(server, "another"), requests("a"), 9, Journal(path))
        assert len(server.seen) == 6


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_under_a_journal_is_a_clear_error(tmp_path):
    journal = Journal(tmp_path / "journal")
    journal.path.unlink()
    journal.path.symlink_to("/dev/full")
    with pytest.raises(CheckError, match="journal: could not be written"):
        journal.add("key", Reply("fine"))


def test_a_journal_saved_with_windows_line_endings_still_answers(tmp_path):
    path = tmp_path / "journal"
    Journal(path).add("key", Reply("fine"))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert Journal(path).replies == {"key": Reply("fine")}


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (tmp_path / "claims").write_text('{"id": 1}')
    with pytest.raises(InputError, match="not a journal"):
        Journal(tmp_path / "claims")
    assert (tmp_path / "claims").read_text() == '{"id": 1}'
