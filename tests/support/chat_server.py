"""A chat-completions server on loopback that answers as a test tells it to."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace


def completion(content, logprobs=None, finish_reason="stop", prompt_tokens=None, **message):
    """The status and body of a completion, as an `answer` may give them."""
    choice = {
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    if logprobs:
        choice["logprobs"] = {
            "content": [{"token": "x", "logprob": logprob} for logprob in logprobs]
        }
    usage = {"usage": {"prompt_tokens": prompt_tokens}} if prompt_tokens else {}
    return 200, json.dumps({"choices": [choice], **usage}).encode()


def refusal(message, status=400):
    """The status and body of an error in OpenAI's form."""
    return status, json.dumps({"error": {"message": message}}).encode()


@contextmanager
def chat_server(answer):
    """Serve until the block ends. Yields the server's `url`, and the requests `seen` so far.

    `answer(body)` gives a reply's text, (status, bytes[, headers]), or a function that takes over
    the handler.
    """
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            said = answer(body)
            with suppress(OSError):
                if callable(said):
                    return said(self)
                status, content, *headers = completion(said) if isinstance(said, str) else said
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", seen=seen)
        finally:
            server.shutdown()


def prompt_of(body):
    """The text of a request's last message."""
    return body["messages"][-1]["content"]
