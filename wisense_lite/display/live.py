"""Figures with a slider (chapter 0)."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure

from wisense_lite.display.stamp import Sources, image_tag, publish, render, show

# Kept inside the element, because Colab puts each output in a frame of its own.
_ON_INPUT = (
    "const frames = this.closest('.wisense').querySelectorAll('img');"
    "frames.forEach((frame, i) => frame.style.display = i == this.value ? 'block' : 'none');"
    "const label = this.nextElementSibling.children;"
    "[...label].forEach((text, i) => text.hidden = i != this.value);"
)


def live(
    draw: Callable[[Any], Figure],
    label: str,
    values: Sequence[Any],
    source: Sources,
    caption: str,
    start: int = 0,
) -> None:
    """A slider over pictures drawn in advance, one for each value, so it works with no kernel."""
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    frames = [render(draw(value), dpi=105) for value in values]
    readouts = "".join(
        f"<span{'' if i == start else ' hidden'}>{escape(name)}</span>"
        for i, name in enumerate(names)
    )
    slider = (
        "<label style='display:flex;flex-wrap:wrap;gap:.2em .7em;align-items:center;margin:.3em 0'>"
        f"{escape(label)}<input type='range' min='0' max='{len(frames) - 1}' value='{start}' "
        f"autocomplete='off' style='width:11em' oninput=\"{_ON_INPUT}\"><b>{readouts}</b></label>"
    )
    pictures = "".join(
        image_tag(frame, f"{caption} ({label}: {name})", visible=i == start)
        for i, (frame, name) in enumerate(zip(frames, names, strict=True))
    )
    publish(slider + pictures, source, caption, fallback=frames[start])


def explore(draw: Callable[..., Figure], source: Sources, **ranges: Any) -> None:
    """Controls that redraw for any value, given a kernel. `ranges` are as for `interact`."""
    from ipywidgets import interactive  # slow to import

    def redraw(**values: Any) -> None:
        show(draw(**values), source)

    controls = interactive(redraw, **ranges)
    for control in controls.children[:-1]:  # the last child is the picture
        control.style.description_width = "initial"
        control.continuous_update = False  # drawing is too slow to follow a moving slider
    display(controls)
