"""Running `tooldefer review` for real, and working its page as a person does.

with serving(release, out, "--reviewer", "ana") as server:
    page = ReviewPage(browser, server.address)
    page.accept(3)
    rejected_id = page.reject("the wrong year")
    server.kill()
"""

import subprocess
import sys
from contextlib import contextmanager


class Server:
    """The command's process, once it has printed the page's address."""

    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), process.stderr.read()

    def kill(self):
        """End it with no chance to tidy up."""
        self.process.kill()
        self.process.wait()

    def outcome(self):
        """Wait for it to end, and give its exit status and the rest of its standard output."""
        output, errors = self.process.communicate(timeout=60)
        assert "Traceback" not in errors, errors
        return self.process.returncode, output


@contextmanager
def serving(release, out, *options, start_browser=False, **popen_options):
    program = [sys.executable, "-c", "from tooldefer.cli.main import main; main()"]
    arguments = ["review", release, "--out", out, *options]
    if not start_browser:
        arguments.append("--no-open")
    with subprocess.Popen(
        [*program, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **popen_options,
    ) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


class ReviewPage:
    """The page in a new tab. `tab` is playwright's, and `faults` is what should never happen."""

    def __init__(self, browser, address, **options):
        self.tab = browser.new_page(**options)
        self.faults = []
        self.tab.on("pageerror", lambda error: self.faults.append(error))
        self.tab.on("dialog", lambda dialog: self.faults.append(dialog))
        self.tab.on("console", self._check_message)
        self.tab.on("request", self._check_request)
        self._root = address.partition("?")[0]
        self.tab.goto(address)

    @property
    def row_id(self):
        """The id of the row to judge, or None when none is left."""
        return self.tab.evaluate("document.querySelector('.judged')?.dataset.id")

    def text(self, selector):
        return " ".join(self.tab.inner_text(selector).split())

    def press(self, key):
        """Press a key, wait for the server's answer, and give the id of the row that showed."""
        id = self.row_id
        self.tab.keyboard.press(key)
        self.wait()
        return id

    def accept(self, rows=1):
        """Accept so many rows, and give their ids."""
        return [self.press("a") for _ in range(rows)]

    def reject(self, note=""):
        """Reject the row, and give its id."""
        self.press("r")
        self.tab.keyboard.type(note)
        return self.press("Enter")

    def pick(self, text=None, **choices):
        """Set filters."""
        if not self.tab.is_visible("#filters"):
            self.press("f")
        for name, value in choices.items():
            self.tab.select_option(f"#filters [name={name}]", value)
            self.wait()
        if text is not None:
            self.tab.fill("#filters [name=text]", text)
            self.press("Enter")

    def click(self, name):
        self.tab.get_by_role("button", name=name).click()
        self.wait()

    def wait(self):
        self.tab.wait_for_selector("body:not([aria-busy])")
        assert not self.faults

    def _check_message(self, message):
        # A refused or lost request is logged too, and the page itself shows those.
        if not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def _check_request(self, request):
        if not request.url.startswith(self._root):
            self.faults.append(request.url)
