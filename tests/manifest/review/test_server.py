import os
import signal
from threading import Thread

import httpx2
import pytest
from hub_client import ADDRESS, plant
from hub_standin import StandInHub
from reviewing import serving
from tooldefer.manifest.review.file import ReviewFile
from tooldefer.manifest.review.opening import open_session
from tooldefer.manifest.review.page import Page
from tooldefer.manifest.review.server import PageServer
from tooldefer.manifest.stored import read_split


@pytest.fixture
def out(tmp_path):
    return tmp_path / "review.jsonl"


@pytest.fixture
def client():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
def first_id(small_release):
    return next(read_split(small_release, "train")).id


@pytest.fixture
def server(small_release, out):
    session = open_session(small_release, ReviewFile(out), splits=(), sample=None, seed=0)
    session.sign("ana")
    with PageServer(Page(session, "release")) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_only_the_page_with_the_secret_can_read_or_write(server, client, out, first_id):
    root, port = server.address.partition("/?")[0], server.server_port
    page = client.get(server.address)
    assert server.server_address[0] == "127.0.0.1" and first_id in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]

    accept, own = {"name": "accept", "id": first_id}, {"Origin": root}
    renamed = {"Host": f"other.test:{port}", "Origin": f"http://other.test:{port}"}
    refused = [
        client.get(root),
        client.get(f"{root}/?token=é"),
        client.get(server.address.replace("/?", "/manifest.json?")),
        client.get(server.address, headers=renamed),
        client.post(root, json=accept, headers=own),
        client.post(server.one_use_address, json=accept, headers=own),
        client.post(server.address, json=accept),
        client.post(server.address, json=accept, headers={"Origin": "http://127.0.0.1:1"}),
        client.post(server.address, json=accept, headers=renamed),
    ]
    assert {(answer.status_code, first_id in answer.text) for answer in refused} == {(403, False)}
    assert client.post(server.address, content=b"{", headers=own).status_code == 400
    assert not out.exists()
    assert client.post(server.address, json=accept, headers=own).status_code == 200
    assert first_id in out.read_text()


def test_the_browser_is_started_with_an_address_that_works_once(
    small_release, out, tmp_path, client
):
    pipe, browser = tmp_path / "opened", tmp_path / "browser"
    os.mkfifo(pipe)
    browser.write_text(f'#!/bin/sh\necho "$1" > {pipe}\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser)}
    with serving(small_release, out, start_browser=True, env=environment) as server:
        opened = pipe.read_text().strip()
        assert client.get(opened).headers["Location"] == server.address != opened
        assert client.get(opened).status_code == 403
        server.process.send_signal(signal.SIGINT)
        status, printed = server.outcome()
    assert status == 130 and "0 accepted and 0 rejected, of 288 rows" in printed


def test_a_release_on_the_hub_can_be_reviewed(small_release, out, tmp_path, client, first_id):
    with StandInHub() as hub:
        plant(hub, small_release)
        environment = hub.environment(tmp_path / "home") | {"TMPDIR": str(tmp_path)}
        with serving(f"{ADDRESS}@v1", out, "--all", "--reviewer", "ana", env=environment) as server:
            assert first_id in client.get(server.address).text


def test_bad_usage_is_refused_before_anything_is_served(run, small_release, out, tmp_path, server):
    other = tmp_path / "other.jsonl"
    other.write_text('{"claim": "not a review"}\n')
    refusals = {
        "is inside": ["--out", small_release / "review.jsonl"],
        "other.jsonl:1": ["--out", other],
        "kept in a file": ["--out", "/dev/null"],
        "give one": ["--out", out, "--all", "--sample", 5],
        "reviewer's name": ["--out", out, "--reviewer", " "],
        "choose another": ["--out", out, "--port", server.server_port],
    }
    for message, options in refusals.items():
        result = run("review", small_release, "--no-open", *options)
        assert result.exit_code == 2 and message in result.stderr
    assert not out.exists() and other.read_text() == '{"claim": "not a review"}\n'
