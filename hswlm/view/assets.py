"""The view's script and style, and the plotting library."""

import gzip
from functools import cache
from importlib.resources import files
from pathlib import Path

HERE = Path(__file__).parent
STYLE = (HERE / "view.css").read_text("utf-8")


def script(host: str) -> str:
    """The view as one module, with the part for its host: "report" or "explorer"."""
    parts = "corpus", "dots", "lists", "word", "navigation", "view", host
    return "\n".join((HERE / f"{part}.js").read_text("utf-8") for part in parts)


@cache
def plotly() -> bytes:
    """plotly.js from its Python package, compressed, so that the view needs no network."""
    return gzip.compress((files("plotly") / "package_data/plotly.min.js").read_bytes(), 5, mtime=0)
