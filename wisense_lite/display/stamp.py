"""The one way a chapter shows a result, so that each says where it came from (chapter 0).

The book's build refuses any output that did not pass through `publish`.
"""

import base64
import io
from collections.abc import Sequence
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from wisense_lite.evidence import Source

Sources = Source | Sequence[Source]
COMPUTED, RECORDED = "computed in this run", "recorded earlier"
_NOT_MATHS = "mathjax_ignore tex2jax_ignore"  # so that a $ in someone's file name stays a $
_BADGES = {
    "printed": "#6b4c9a",
    "measured": "#00694d",
    "simulated": "#005a8c",
    "calculated": "#555555",
}


def show(
    result: Figure | pd.DataFrame | pd.Series | str, source: Sources, caption: str = ""
) -> None:
    """Show a figure, table or sentence with its evidence stamp. A caption is also the alt text."""
    if isinstance(result, Figure):
        picture = render(result)
        publish(image_tag(picture, caption), source, caption, fallback=picture)
    elif isinstance(result, str):
        publish(f"<p style='margin:0'>{escape(result)}</p>", source, caption, text=result)
    else:
        table = result.to_frame() if isinstance(result, pd.Series) else result
        html = table.to_html(border=0, na_rep="–", float_format=lambda x: f"{round(x, 2):z,g}")
        publish(f"<div style='overflow-x:auto'>{html}</div>", source, caption, text=str(table))


def publish(
    html: str, source: Sources, caption: str, text: str = "", fallback: Image.Image | None = None
) -> None:
    """Send HTML to the notebook, with plain text and a PNG for readers that cannot show it."""
    sources = [source] if isinstance(source, Source) else list(source)
    if not sources or not all(isinstance(item, Source) for item in sources):
        raise TypeError("Say where this comes from: pass a Source, such as `data.source`.")
    if caption:
        html += f"<div style='font-size:.9em;margin-top:.3em'>{escape(caption)}</div>"
    html += "".join(map(_stamp, sources))
    origins = "".join(f"\n{stamp_text(item)}" for item in sources)
    bundle = {
        "text/html": f"<div class='wisense {_NOT_MATHS}'>{html}</div>",
        "text/plain": (text or caption) + origins,
    }
    if fallback is not None:
        bundle["image/png"] = _encode(fallback.quantize(64), "png")
    display(bundle, raw=True, metadata={"wisense": "stamped"})


def stamp_text(source: Source) -> str:
    return f"[{source.kind}: {_details(source)}]"


def render(figure: Figure, dpi: int = 130) -> Image.Image:
    """Draw a figure and close it, so that the notebook does not show it a second time."""
    pixels = io.BytesIO()
    figure.savefig(pixels, format="tiff", dpi=dpi, facecolor="white")  # TIFF: no time spent packing
    plt.close(figure)
    return Image.open(pixels).convert("RGB")


def image_tag(picture: Image.Image, alt: str, visible: bool = True) -> str:
    style = f"display:{'block' if visible else 'none'};width:100%;max-width:760px"
    data = _encode(picture, "webp")
    return f'<img src="data:image/webp;base64,{data}" alt="{escape(alt)}" style="{style}">'


def _encode(picture: Image.Image, kind: str) -> str:
    content = io.BytesIO()
    picture.save(content, kind, quality=82)
    return base64.b64encode(content.getvalue()).decode()


def _details(source: Source) -> str:
    when = "" if source.kind == "printed" else RECORDED if source.recorded else COMPUTED
    return " · ".join(filter(None, [source.name, source.credit, source.method, when]))


def badge(source: Source) -> str:
    style = f"background:{_BADGES[source.kind]};color:#fff;border-radius:3px;padding:1px 6px"
    return f"<b style='{style}'>{source.kind}</b>"


def _stamp(source: Source) -> str:
    return (
        f"<div style='font-size:.75em;margin-top:.3em'>{badge(source)} "
        f"<span style='opacity:.8'>{escape(_details(source))}</span></div>"
    )
