"""What depends on where the book is kept: the set-up cell's address, and the Colab button."""

import os
import re
import sys

from nbformat import NotebookNode

from tools import pairs

_QUESTION = """input("This book's git address: ")"""
_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_BRANCH = "gh-pages"  # where .github/workflows/book.yml puts the site


def address() -> str:
    """The one setting: the repository's git address, or nothing."""
    given = os.environ.get("WISENSE_REPOSITORY", "").strip()
    if given and not re.fullmatch(r"(https?|file)://[\w.~:/%+-]+", given):
        sys.exit(
            "WISENSE_REPOSITORY must start with https://, http:// or file://, and hold no "
            "user name or token, since it is written into every notebook."
        )
    return given


def with_address(notebook: NotebookNode) -> NotebookNode:
    """The set-up cell then installs the package without asking where from."""
    for cell in pairs.tagged(notebook, "set-up") if address() else []:
        cell.source = cell.source.replace(_QUESTION, f'"{address()}"')
    return notebook


def add_button(notebook: NotebookNode, name: str) -> None:
    """Colab opens notebooks from GitHub alone, so any other address gets no button."""
    if found := _GITHUB.fullmatch(address()):
        link = (
            f"https://colab.research.google.com/github/{found[1]}/blob/{_BRANCH}/notebooks/{name}"
        )
        title, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[
            0
        ].source = f'{title}\n\n<a class="colab-button" href="{link}">Open in Colab</a>\n{rest}'
