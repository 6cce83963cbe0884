"""Serving one page on loopback, to the browser that holds its secret address and to no other."""

import sys
from hmac import compare_digest
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_urlsafe
from threading import Lock
from typing import Any
from urllib.parse import parse_qs

import msgspec

from ...source.errors import CheckError, InputError
from .page import Action, Page

MAX_REQUEST_BYTES = 1 << 17


class PageServer(ThreadingHTTPServer):
    """Listens from the start, and answers during `serve_forever`, until the page says finish."""

    def __init__(self, page: Page, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Request)
        except OSError as error:
            raise InputError(f"--port {port}: {error.strerror}; choose another") from None
        self.page = page
        #: Held for each use of the page, since a browser opens several connections at once.
        self.lock = Lock()
        self.token = token_urlsafe(32)
        self.ticket: str | None = token_urlsafe(32)
        self._root = f"http://127.0.0.1:{self.server_port}/"

    @property
    def address(self) -> str:
        """The page's secret address."""
        return f"{self._root}?token={self.token}"

    @property
    def one_use_address(self) -> str:
        """Leads to the page once. This starts the browser, whose arguments any user can list."""
        return f"{self._root}?token={self.ticket}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A tab that is closed in the middle of an answer is no fault."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Request(BaseHTTPRequestHandler):
    server: PageServer  # pyright: ignore[reportIncompatibleVariableOverride]
    timeout = 30

    def do_GET(self) -> None:
        with self.server.lock:
            if self._presents(self.server.ticket):
                self.server.ticket = None
                self._answer(HTTPStatus.SEE_OTHER, "", location=self.server.address)
            elif self._presents(self.server.token):
                self._answer_with_page(None)
            else:
                self._refuse()

    def do_POST(self) -> None:
        is_from_page = self.headers["Origin"] == f"http://{self.headers['Host']}"
        if not (is_from_page and self._presents(self.server.token)):
            self._refuse()
            return
        try:
            action = self._read_action()
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self._answer(HTTPStatus.BAD_REQUEST, f"not a request of the review page: {error}")
            return
        with self.server.lock:
            self._answer_with_page(action)
        if action.name == "finish":
            self.server.shutdown()

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged: each request's line holds the secret."""

    def _presents(self, secret: str | None) -> bool:
        port = self.server.server_port
        # Another site's name can be made to resolve to loopback, so the name is checked too.
        if not secret or self.headers["Host"] not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            return False
        path, _, query = self.path.partition("?")
        given = parse_qs(query).get("token", [""])[0]
        return path == "/" and compare_digest(given.encode(), secret.encode())

    def _read_action(self) -> Action:
        size = int(self.headers["Content-Length"] or 0)
        if not 0 <= size <= MAX_REQUEST_BYTES:
            raise ValueError(f"it has at most {MAX_REQUEST_BYTES:,} bytes")
        return msgspec.json.decode(self.rfile.read(size), type=Action)

    def _answer_with_page(self, action: Action | None) -> None:
        page = self.server.page
        try:
            html = page.act(action) if action else page.whole()
        except (InputError, CheckError, OSError) as error:
            self._answer(HTTPStatus.CONFLICT, str(error))
        else:
            self._answer(HTTPStatus.OK, html, kind="text/html")

    def _refuse(self) -> None:
        self._answer(HTTPStatus.FORBIDDEN, "open the address that `tooldefer review` printed last")

    def _answer(
        self, status: HTTPStatus, text: str, kind: str = "text/plain", location: str = ""
    ) -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", self.server.page.policy)
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "same-origin")
        self.send_header("X-Content-Type-Options", "nosniff")
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(body)
