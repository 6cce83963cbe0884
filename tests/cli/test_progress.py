import io
import sys

from tooldefer.cli.progress import show_progress
from tooldefer.source.terminal import note


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_log_gets_a_line_for_each_tenth_of_a_stage(capsys):
    with show_progress() as progress:
        for done in range(101):
            progress("selector", done, 100)
        progress("loading", 0, 0)
    tenths = [f"selector: {percent}%" for percent in range(0, 101, 10)]
    assert capsys.readouterr().err.splitlines() == [*tenths, "loading"]


def test_a_terminal_gets_bars_and_notes_whose_text_is_not_markup(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with show_progress():
        pass
    assert terminal.getvalue() == ""
    with show_progress() as progress:
        progress("[/stage]", 1, 4)
        note("skipped [/sheet]\u202e")
    assert "[/stage]" in terminal.getvalue()
    assert "100%" in terminal.getvalue()
    assert r"skipped [/sheet]\u202e" in terminal.getvalue()
