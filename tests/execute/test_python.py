"""Python runs wherever ctx does, and its output is not left to the system's code page."""

import locale
import sys

from ctxsieve.execute.passthrough import Process

SHOW_ENCODING = [sys.executable, "-c", "import sys; print(sys.stdout.encoding, sys.flags.utf8_mode)"]


def test_with_no_python_on_path_ctxs_own_is_used(run, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert run("python", "import sys; print(sys.executable)").text == f"{sys.executable}\n"


def test_under_a_code_page_only_the_standard_streams_become_utf8(run, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp1252")
    assert run("python", "import os; print(os.environ['PYTHONIOENCODING'])").text.startswith("utf-8")
    default_utf8_mode = b"1" if sys.version_info >= (3, 15) else b"0"
    assert b"".join(Process(SHOW_ENCODING).output()).split() == [b"utf-8", default_utf8_mode]


def test_the_users_own_choice_stands(monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "cp1252")
    monkeypatch.setenv("PYTHONIOENCODING", "cp949")
    assert b"".join(Process(SHOW_ENCODING).output()).startswith(b"cp949")
