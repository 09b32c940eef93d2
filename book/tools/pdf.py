"""The book as one PDF: each page of the site, printed in order, with bookmarks."""

import io
import re
from pathlib import Path

from playwright.sync_api import Page
from pypdf import PdfWriter

from tools import pairs
from tools.browser import visit

# On paper a link to another file leads nowhere, and a folded cell cannot be opened.
_FOR_PAPER = """() => {
    for (const link of document.querySelectorAll("a"))
        if (link.protocol == "file:") link.removeAttribute("href");
    for (const part of document.querySelectorAll(
        ".tag_hide-cell, .tag_hide-input, .colab-button, #print-main-content")) part.remove();
    for (const part of document.querySelectorAll("article .noprint"))
        part.classList.remove("noprint");
}"""


def contents() -> list[Path]:
    names = re.findall(r"(?:root|file): (\S+)", (pairs.ROOT / "_toc.yml").read_text("utf-8"))
    return [pairs.SITE / f"{name}.html" for name in names]


def write(page: Page, sources: list[Path], path: Path) -> None:
    book, edge = PdfWriter(), "16mm"
    for source in sources:
        visit(page, source)
        page.evaluate(_FOR_PAPER)
        printed = page.pdf(
            format="A4",
            scale=0.85,
            print_background=True,
            margin={"top": edge, "bottom": edge, "left": edge, "right": edge},
        )
        book.append(io.BytesIO(printed), page.title().split(" — ")[0])
    book.write(path)
