"""One colour-blind-safe look for every figure."""

from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes

_PALETTE = [*sns.color_palette("colorblind").as_hex(), "#332288", "#882255", "#000000"]
_assigned: dict[str, dict[Any, str]] = {}
# For figures that go into a paper at their own size.
PAPER: dict[str, Any] = {
    "font.size": 7,
    "axes.titlesize": 7.5,
    "axes.grid": True,
    "axes.grid.axis": "x",
    "axes.axisbelow": True,
    "axes.edgecolor": "0.6",
    "axes.linewidth": 0.5,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top")},
    "grid.color": "0.88",
    "grid.linewidth": 0.5,
    **{f"{axis}tick.major.{name}": x for axis in "xy" for name, x in [("size", 0), ("pad", 3)]},
    "xtick.labelsize": 6.5,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
}


def use_theme() -> None:
    """Set the package's look for all later figures."""
    size = {"figure.figsize": (7, 3.8), "figure.dpi": 90, "figure.constrained_layout.use": True}
    sns.set_theme("notebook", "whitegrid", _PALETTE, "DejaVu Sans", 0.85, rc=size)


def colours(labels: Iterable[Any], kind: str) -> dict[Any, str]:
    """A colour for each label of a kind ("party", "method"), which it keeps in later figures."""
    known = _assigned.setdefault(kind, {})
    labels = list(dict.fromkeys(labels))
    for label in labels:
        known.setdefault(label, _PALETTE[len(known) % len(_PALETTE)])
    return {label: known[label] for label in labels}


def plain(text: object) -> str:
    """Users' text as Matplotlib must get it, so that ``$x_1$`` is not set as mathematics."""
    return str(text).replace("$", r"\$")


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """The given Axes, or those of a new figure."""
    return ax or plt.subplots(figsize=size)[1]
