"""The commands behind `make book`, `make course`, `make pairs` and `make record`."""

import argparse
import subprocess
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])  # so that `tools` imports as a package

from tools import build, course, pairs


def main() -> None:
    parser = argparse.ArgumentParser(prog="python book/tools")
    parser.add_argument(
        "command",
        choices=["build", "test", "course", "pairs", "record"],
        help="build the site; build it with stricter checks; make the course kit from the last "
        "build; regenerate the notebooks; or rerun the measured cells and keep their output",
    )
    parser.add_argument("chapters", nargs="*", type=int, help="rerun only these chapter numbers")
    options = parser.parse_args()
    chapters = [c for c in pairs.chapters() if int(c.name[:2]) in (options.chapters or range(100))]
    if not chapters:
        sys.exit(f"No chapter has a number in {options.chapters}.")
    if options.command == "record" and not build.have_data():
        sys.exit("Recording needs the open datasets. Run `make data` first.")

    if options.command == "course":
        course.write(chapters)
        return
    if options.command != "pairs":
        build.run_chapters(chapters, strict=options.command != "build")
    if options.command in ("build", "test"):
        build.make_site()
        return
    for chapter in chapters:
        outputs_from = pairs.staged(chapter) if options.command == "record" else None
        pairs.write(pairs.generate(chapter, outputs_from), chapter.with_suffix(".ipynb"))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
