#!/usr/bin/env python3
"""Make docs/insight.png from invented transcripts. Run it with the Python in .venv; it needs Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from rig import invented  # noqa: E402

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    home = Path(scratch).resolve()
    (home / "shop").mkdir()
    invented.fortnight(home / ".claude/projects/shop", home / "shop")
    command = [sys.executable, "-m", "ctxsieve", "insight", "--output", home / "page.html"]
    subprocess.run(command, cwd=home / "shop", env={"HOME": str(home), "PATH": os.environ["PATH"]}, check=True)
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(viewport={"width": 1040, "height": 1045})
    page.goto((home / "page.html").as_uri())
    page.screenshot(path=ROOT / "docs/insight.png")
