"""A small, strict Hub on loopback for the real clients to talk to, with faults to inject.

It has tokens, private repositories, LFS, paginated trees, tags and guarded commits. It has no Xet and no viewer.
"""

import base64
import hashlib
import json
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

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
    ("POST", "preupload", _API + r"/preupload/main"),
    ("POST", "commit", _API + r"/commit/main"),
    ("POST", "tag", _API + r"/tag/(?P<revision>[^/]+)"),
    ("POST", "batch", r"/datasets/(?P<name>[^/]+/[^/]+)\.git/info/lfs/objects/batch"),
    ("PUT", "store", r"/storage/(?P<oid>\w+)"),
    (
        "GET",
        "download",
        r"/datasets/(?P<name>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<path>.+)",
    ),
]
WRITES = {"create", "preupload", "batch", "store", "commit", "tag"}


class Refusal(Exception):
    def __init__(self, status, message, code=None):
        self.reply = status, {"error": message}, {"X-Error-Code": code} if code else {}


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


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    tags: dict = field(default_factory=dict)
    head: str = ""

    def __post_init__(self):
        self.commit({".gitattributes": b"*.parquet filter=lfs diff=lfs merge=lfs -text\n"})

    def commit(self, files):
        self.head = hashlib.sha1(f"{self.head} {sorted(files.items())}".encode()).hexdigest()
        self.commits[self.head] = files
        return self.head

    def edit(self, files):
        return self.commit(self.files() | files)

    def resolve(self, revision):
        commit = self.head if revision in (None, "main") else self.tags.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, "Invalid rev id", "RevisionNotFound")
        return commit

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]


def is_lfs(path):
    return path.endswith(".parquet")


def entry(path, content):
    blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
    described = {"type": "file", "path": path, "size": len(content), "oid": blob}
    if is_lfs(path):
        lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
        return described | {"oid": hashlib.sha1(repr(lfs).encode()).hexdigest(), "lfs": lfs}
    return described


def entries(files):
    folders = {
        path.rsplit("/", depth)[0] for path in files for depth in range(1, path.count("/") + 1)
    }
    listed = [
        {"type": "directory", "path": folder, "oid": "0" * 40, "size": 0}
        for folder in sorted(folders)
    ]
    return listed + [entry(*file) for file in sorted(files.items())]


class StandInHub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        self.repos, self.storage, self.faults, self.requests, self.unknown = {}, {}, [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def environment(self, home):
        """For a subprocess. The clients read these when imported, and each switches off a call to somewhere else."""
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
        for verb, route, pattern in _ROUTES:  # noqa: B007
            if verb == method and (match := re.fullmatch(pattern, url.path)):
                break
        else:
            hub.unknown.append(f"{self.command} {url.path}")
            return self.send(404, {"error": "no such route"}, {})
        with hub.lock:
            hub.requests.append(route)
            fault = hub.fault_for(route)
            if fault.meanwhile:
                fault.meanwhile()
            reply = None
            if fault.lands or not (fault.status or fault.hang):
                reply = self.answer(
                    route,
                    {key: unquote(value) for key, value in match.groupdict().items() if value},
                )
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
                self.name = arguments.pop("name")
                self.repo = self.server.repos.get(self.name)
                if self.repo is None or (self.repo.private and not self.token):
                    raise (
                        Refusal(404, "Not found", "RepoNotFound")
                        if self.token
                        else Refusal(401, "Invalid username")
                    )
            reply = getattr(self, f"on_{route}")(**arguments)
            return reply if isinstance(reply, tuple) else (200, reply, {})
        except Refusal as refusal:
            return refusal.reply

    def send(self, status, body, headers, cut=False):
        if not isinstance(body, bytes):
            body, headers = (
                json.dumps(body).encode(),
                headers | {"Content-Type": "application/json"},
            )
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
        card = yaml.safe_load(json.loads(self.body)["content"].split("---\n")[1])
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
        link = f'<{self.server.url}{urlsplit(self.path).path}?recursive={recursive}&cursor={end}>; rel="next"'
        return 200, found[end - PAGE : end], {"Link": link} if end < len(found) else {}

    def on_paths(self, revision):
        paths = parse_qs(self.body.decode())["paths"]
        return [item for item in entries(self.repo.files(revision)) if item["path"] in paths]

    def on_preupload(self):
        request, files = json.loads(self.body), self.repo.files()
        patterns = (request.get("gitIgnore") or files.get(".gitignore", b"").decode()).splitlines()

        def describe(path):
            stored = entry(path, files[path]) if path in files else {}
            return {
                "path": path,
                "uploadMode": "lfs" if is_lfs(path) else "regular",
                "shouldIgnore": any(fnmatch(path, pattern) for pattern in patterns),
                "oid": stored.get("lfs", stored).get("oid"),
            }

        return {"files": [describe(file["path"]) for file in request["files"]]}

    def on_batch(self):
        objects = json.loads(self.body)["objects"]
        for item in objects:
            if item["oid"] not in self.server.storage:
                item["actions"] = {"upload": {"href": f"{self.server.url}/storage/{item['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def on_store(self, oid):
        if self.token or hashlib.sha256(self.body).hexdigest() != oid:
            raise Refusal(400, "storage takes the announced bytes, and no token")
        self.server.storage[oid] = self.body
        return {}

    def on_commit(self):
        header, *operations = map(json.loads, self.body.splitlines())
        # Stricter than the Hub, which lets a commit go unguarded.
        if header["value"].get("parentCommit") != self.repo.head:
            raise Refusal(412, "A commit has happened since. Please refresh and try again.")
        files = dict(self.repo.files())
        for operation in operations:
            kind, value, path = operation["key"], operation["value"], operation["value"]["path"]
            if kind == "file" and not is_lfs(path):
                files[path] = base64.b64decode(value["content"])
            elif kind == "lfsFile" and value["oid"] in self.server.storage:
                files[path] = self.server.storage[value["oid"]]
            elif kind == "deletedFile" and path in files:
                del files[path]
            else:
                raise Refusal(400, f"cannot apply {kind} to {path}")
        commit = self.repo.commit(files)
        return {
            "commitOid": commit,
            "commitUrl": f"{self.server.url}/datasets/{self.name}/commit/{commit}",
        }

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
        stored = entry(path, content)
        headers = {
            "X-Repo-Commit": self.repo.resolve(revision),
            "ETag": f'"{stored.get("lfs", stored)["oid"]}"',
        }
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, end = int(span[1]), min(int(span[2] or len(content)), len(content) - 1)
            return (
                206,
                content[start : end + 1],
                headers | {"Content-Range": f"bytes {start}-{end}/{len(content)}"},
            )
        return 200, content, headers
