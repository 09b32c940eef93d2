"""Headless Chromium, which prints the PDF and tests the site."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium() -> Iterator[Browser]:
    """The one on the PATH, or else the one from `playwright install chromium`."""
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, _NAMES)), playwright.chromium.executable_path)
        if not Path(path).exists():
            sys.exit("This needs Chromium. Install it, or run `playwright install chromium`.")
        yield playwright.chromium.launch(executable_path=path)


def visit(page: Page, path: Path) -> None:
    """Open a file, and wait until its maths is set."""
    page.goto(path.resolve().as_uri())
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
