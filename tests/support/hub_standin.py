"""A small, strict Hub on loopback for the real clients to talk to, with faults to inject.

It has tokens, private repositories, LFS, paginated trees, tags, guarded commits, pull requests and
the limits of `Rules`. It has no Xet and no viewer.
"""

import base64
import hashlib
import json
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml
from hub_repo import Lfs, PullRequest, Refusal, Repo, Rules, content_id, entries

TOKEN = "hf_dummyWriteTokenOfTheStandIn"
READ_TOKEN = "hf_dummyReadTokenOfTheStandIn"
PAGE = 25
_API = r"/api/datasets/(?P<name>[^/]+/[^/]+)"
_ROUTES = [
    ("POST", "create", r"/api/repos/create"),
    ("POST", "validate", r"/api/validate-yaml"),
    ("GET", "info", _API + r"(?:/revision/(?P<revision>[^/]+))?"),
    ("GET", "refs", _API + r"/refs"),
    ("GET", "tree", _API + r"/tree/(?P<revision>[^/]+)(?:/(?P<path>.*))?"),
    ("POST", "paths", _API + r"/paths-info/(?P<revision>[^/]+)"),
    ("POST", "preupload", _API + r"/preupload/(?P<revision>[^/]+)"),
    ("POST", "commit", _API + r"/commit/(?P<revision>[^/]+)"),
    ("POST", "propose", _API + r"/discussions"),
    ("GET", "pull", _API + r"/discussions/(?P<number>\d+)"),
    ("POST", "status", _API + r"/discussions/(?P<number>\d+)/status"),
    ("POST", "merge", _API + r"/discussions/(?P<number>\d+)/merge"),
    ("POST", "tag", _API + r"/tag/(?P<revision>[^/]+)"),
    ("POST", "batch", r"/datasets/(?P<name>[^/]+/[^/]+)\.git/info/lfs/objects/batch"),
    ("PUT", "store", r"/storage/(?P<oid>\w+)"),
    (
        "GET",
        "download",
        r"/datasets/(?P<name>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<path>.+)",
    ),
]
WRITES = {"create", "preupload", "batch", "store", "commit", "tag", "propose", "status", "merge"}
_SOME_TIME = "2020-01-01T00:00:00.000Z"


@dataclass
class Fault:
    """What happens to the next `times` requests of a route, after `skip` of them have gone well."""

    route: str
    status: int | None = None
    body: dict | bytes | None = None
    hang: bool = False
    #: The request takes effect, and only its answer fails.
    lands: bool = False
    #: Runs first, as another writer would.
    meanwhile: Callable | None = None
    #: Rewrites the body of a good answer.
    garble: Callable | None = None
    #: The connection drops halfway through the answer.
    cut: bool = False
    times: int = 1
    skip: int = 0


def find_route(method, path):
    """The route's name and the arguments in its path, or None and nothing."""
    for verb, route, pattern in _ROUTES:
        match = re.fullmatch(pattern, path)
        if verb == method and match:
            return route, {key: unquote(value) for key, value in match.groupdict().items() if value}
    return None, {}


class StandInHub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.rules = Rules()
        self.repos = {}
        #: LFS content, by its SHA-256.
        self.storage = {}
        self.faults = []
        #: The route of each request, and the requests that had none.
        self.requests = []
        self.unknown = []
        #: The size of each commit's request.
        self.commit_bytes = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def environment(self, home):
        """For a subprocess, since the clients read these when imported. They keep it local."""
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HF_", "HUGGING")) and not name.lower().endswith("_proxy")
        }
        return inherited | {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        }

    def fault_for(self, route):
        for fault in self.faults:
            if fault.route == route and fault.times:
                fault.skip -= 1
                if fault.skip < 0:
                    fault.times -= 1
                    return fault
        return Fault(route)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        hub, url = self.server, urlsplit(self.path)
        self.query = parse_qs(url.query)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        method = "GET" if self.command == "HEAD" else self.command
        route, arguments = find_route(method, url.path)
        if route is None:
            hub.unknown.append(f"{self.command} {url.path}")
            return self.send(404, {"error": "no such route"}, {})
        with hub.lock:
            hub.requests.append(route)
            fault = hub.fault_for(route)
            if fault.meanwhile:
                fault.meanwhile()
            reply = None
            if fault.lands or not (fault.status or fault.hang):
                reply = self.answer(route, arguments)
        if fault.hang:
            # Returns when the client gives up.
            return self.rfile.read(1)
        if fault.status:
            # A careless server quotes the request's credentials.
            reply = fault.status, fault.body or {"error": f"injected fault for {self.token}"}, {}
        status, body, headers = reply
        self.send(status, fault.garble(body) if fault.garble else body, headers, fault.cut)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def answer(self, route, arguments):
        try:
            if self.token not in ("", TOKEN, READ_TOKEN):
                raise Refusal(401, "Invalid credentials in Authorization header")
            if route in WRITES - {"store"} and self.token != TOKEN:
                raise Refusal(403 if self.token else 401, "You need write access")
            if "name" in arguments:
                self.open_repo(arguments.pop("name"))
            reply = getattr(self, f"on_{route}")(**arguments)
            return reply if isinstance(reply, tuple) else (200, reply, {})
        except Refusal as refusal:
            return refusal.reply

    def open_repo(self, name):
        self.name = name
        self.repo = self.server.repos.get(name)
        if not self.token and (self.repo is None or self.repo.private):
            raise Refusal(401, "Invalid username")
        if self.repo is None:
            raise Refusal(404, "Not found", "RepoNotFound")

    def send(self, status, body, headers, cut=False):
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers = headers | {"Content-Type": "application/json"}
        elif body.startswith(b"<html>"):
            headers = headers | {"Content-Type": "text/html"}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if cut else body)

    def on_create(self):
        request = json.loads(self.body)
        if request["type"] != "dataset":
            raise Refusal(400, "only datasets")
        name = f"{request['organization']}/{request['name']}"
        status = 409 if name in self.server.repos else 200
        self.server.repos.setdefault(name, Repo(private=request.get("visibility") == "private"))
        return status, {"url": f"{self.server.url}/datasets/{name}"}, {}

    def on_validate(self):
        card = yaml.safe_load(
            json.loads(self.body)["content"].split("\n---\n")[0].removeprefix("---\n")
        )
        splits = [files["split"] for config in card["configs"] for files in config["data_files"]]
        errors = [
            {"message": f"bad split {split}"}
            for split in splits
            if not re.fullmatch(r"[\w.]+", split)
        ]
        return 400 if errors else 200, {"errors": errors, "warnings": []}, {}

    def on_info(self, revision=None):
        siblings = [{"rfilename": path} for path in self.repo.files(revision)]
        return {
            "id": self.name,
            "sha": self.repo.resolve(revision),
            "private": self.repo.private,
            "siblings": siblings,
        }

    def on_refs(self):
        # A tag object has an id of its own, which is no commit's.
        tags = [
            {"name": tag, "ref": f"refs/tags/{tag}", "targetCommit": "f" * 40}
            for tag in self.repo.tags
        ]
        main = {"name": "main", "ref": "refs/heads/main", "targetCommit": self.repo.head}
        return {"branches": [main], "converts": [], "tags": tags}

    def on_tree(self, revision, path=""):
        prefix, recursive = path and path + "/", self.query.get("recursive", ["false"])[0].lower()
        found = [
            item for item in entries(self.repo.files(revision)) if item["path"].startswith(prefix)
        ]
        if not found:
            raise Refusal(404, "Not found", "EntryNotFound")
        found = [
            item
            for item in found
            if recursive == "true" or "/" not in item["path"].removeprefix(prefix)
        ]
        end = int(self.query.get("cursor", [0])[0]) + PAGE
        url = f"{self.server.url}{urlsplit(self.path).path}?recursive={recursive}&cursor={end}"
        link = f'<{url}>; rel="next"'
        return 200, found[end - PAGE : end], {"Link": link} if end < len(found) else {}

    def on_paths(self, revision):
        paths = parse_qs(self.body.decode())["paths"]
        return [item for item in entries(self.repo.files(revision)) if item["path"] in paths]

    def on_preupload(self, revision):
        request = json.loads(self.body)
        files = self.repo.files(revision)
        patterns = (request.get("gitIgnore") or files.get(".gitignore", b"").decode()).splitlines()

        def describe(path, size):
            is_lfs = self.server.rules.is_lfs(path, size, files)
            return {
                "path": path,
                "uploadMode": "lfs" if is_lfs else "regular",
                "shouldIgnore": any(fnmatch(path, pattern) for pattern in patterns),
                "oid": content_id(files[path]) if path in files else None,
            }

        return {"files": [describe(file["path"], file["size"]) for file in request["files"]]}

    def on_batch(self):
        objects = json.loads(self.body)["objects"]
        for item in objects:
            if item["oid"] not in self.server.storage:
                item["actions"] = {"upload": {"href": f"{self.server.url}/storage/{item['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def on_store(self, oid):
        if self.token or hashlib.sha256(self.body).hexdigest() != oid:
            raise Refusal(400, "storage takes the announced bytes, and no token")
        self.server.storage[oid] = Lfs(self.body)
        return {}

    def on_commit(self, revision):
        rules = self.server.rules
        self.server.commit_bytes.append(len(self.body))
        if len(self.body) > rules.request_bytes:
            raise Refusal(413, "Payload too large")
        header, *operations = map(json.loads, self.body.splitlines())
        if sum(operation["key"] == "lfsFile" for operation in operations) > rules.commit_lfs_files:
            raise Refusal(413, "too many LFS files in one commit")
        # Stricter than the Hub, which lets a commit go unguarded.
        if header["value"].get("parentCommit") != self.repo.resolve(revision):
            raise Refusal(412, "A commit has happened since. Please refresh and try again.")

        before = self.repo.files(revision)
        files = dict(before)
        for operation in operations:
            kind, value = operation["key"], operation["value"]
            if kind == "deletedFile" and value["path"] in files:
                del files[value["path"]]
            else:
                files[value["path"]] = self.content_of(kind, value, before)
        rules.check_tree(files)
        commit = self.repo.commit(files, revision)
        return {
            "commitOid": commit,
            "commitUrl": f"{self.server.url}/datasets/{self.name}/commit/{commit}",
        }

    def content_of(self, kind, value, files):
        """The content that a line of a commit adds, if it came the way that the Hub chooses."""
        if kind == "file":
            content = base64.b64decode(value["content"])
        elif kind == "lfsFile" and value["oid"] in self.server.storage:
            content = self.server.storage[value["oid"]]
        else:
            raise Refusal(400, f"cannot apply {kind} to {value['path']}")
        if self.server.rules.is_lfs(value["path"], len(content), files) != (kind == "lfsFile"):
            raise Refusal(400, f"{value['path']} is not taken as {kind}")
        return content

    def on_propose(self):
        number = len(self.repo.pulls) + 1
        title = json.loads(self.body)["title"]
        head = self.repo.head
        self.repo.pulls[f"refs/pr/{number}"] = PullRequest(title, base=head, head=head)
        return {"num": number}

    def on_pull(self, number):
        pull = self.repo.pulls[f"refs/pr/{number}"]
        return {
            "num": int(number),
            "title": pull.title,
            "status": pull.status,
            "createdAt": _SOME_TIME,
            "repo": {"name": self.name, "type": "dataset"},
            "isPullRequest": True,
            "changes": {"base": "refs/heads/main"},
            "filesWithConflicts": [],
            "events": [],
        }

    def on_status(self, number):
        pull = self.repo.pulls[f"refs/pr/{number}"]
        if pull.status == "merged":
            raise Refusal(400, "it is merged already")
        pull.status = json.loads(self.body)["status"]
        event = {"id": "1", "type": "status-change", "createdAt": _SOME_TIME}
        return {"newStatus": event | {"data": {"status": pull.status}}}

    def on_merge(self, number):
        pull = self.repo.pulls[f"refs/pr/{number}"]
        if pull.status != "open":
            raise Refusal(400, f"a {pull.status} pull request cannot be merged")
        self.repo.merge(pull)
        return {}

    def on_tag(self, revision):
        tag = json.loads(self.body)["tag"]
        if tag in self.repo.tags:
            raise Refusal(409, "Tag reference exists already")
        self.repo.tags[tag] = self.repo.resolve(revision)
        return {}

    def on_download(self, revision, path):
        content = self.repo.files(revision).get(path)
        if content is None:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        headers = {
            "X-Repo-Commit": self.repo.resolve(revision),
            "ETag": f'"{content_id(content)}"',
        }
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(span[1]), min(int(span[2] or len(content)), len(content) - 1)
            return (
                206,
                content[start : end + 1],
                headers | {"Content-Range": f"bytes {start}-{end}/{len(content)}"},
            )
        return 200, content, headers
