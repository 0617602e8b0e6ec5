"""Figures and computed sentences that look the same in JupyterLab and on the site."""

import base64
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown, display
from jinja2 import Template
from matplotlib.figure import Figure

DOTS_PER_INCH = 150
CSS_PIXELS_PER_INCH = 100
FIGURE = Template(Path(__file__).with_name("figure.html").read_text("utf-8"), autoescape=True)


def say(text: str) -> None:
    """Show Markdown prose that holds computed numbers. The site shows only the prose."""
    display(Markdown(text))


def sliders(draw: Callable[..., None], **controls: Any) -> Any:
    """Widgets that call `draw` as they move. The site, which runs no Python, gets one still."""
    if os.environ.get("LYMPHLIB_BUILDING"):
        draw(**{name: control.value for name, control in controls.items()})
        return None
    from ipywidgets import interactive

    return interactive(draw, **controls)


def show(figure: Figure, *, caption: str = "", alt: str = "") -> None:
    """Show a figure with its caption, and `alt` text that says what is to be seen in it."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH, facecolor="white")
    plt.close(figure)
    png = base64.b64encode(image.getvalue()).decode()
    width = round(figure.get_figwidth() * CSS_PIXELS_PER_INCH)
    if caption:
        markup = FIGURE.render(png=png, width=width, caption=caption, alt=alt)
        display({"text/html": markup, "text/plain": f"Figure: {caption}"}, raw=True)
    else:  # As a reader copies the call from the site. A strict build refuses a bare picture.
        display({"image/png": png}, raw=True, metadata={"image/png": {"width": width}})
