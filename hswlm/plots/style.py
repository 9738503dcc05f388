"""One colour-blind-safe look for every figure."""

from collections.abc import Iterable
from typing import Any
from zlib import crc32

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

# seaborn's "colorblind" without its faint yellow, and then some of Paul Tol's "muted".
_PALETTE = [
    *("#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#56b4e9", "#949494", "#ca9161"),
    *("#332288", "#882255", "#999933", "#000000", "#fbafe4"),
]
# Names that can meet in one figure, in the palette's order. A blank passes over a colour.
_FAMILIES = [
    "Birch,Hazel,Elm,Alder,Cedar,Fir",
    "VVD,SGP,CDA,PvdA,D66,ChristenUnie,,,PVV,SP,GroenLinks",
    ",FDP,Grüne,SPD,PDS/Linke,,,,,,,CDU/CSU",
    "Democratic,Whig,Democratic-Republican,Republican,Federalist",
    ",,,,,,,,government,opposition",
    "RobustHSWLM,HSWLM,,,,,standard",
    "GraphTLM,,SGT,TLM,TSVM,ILM,ISVM,,NB,,NB-EM,LSA-LR",
    ",,,,,,,,Dutch,,German",
]
FIXED = {n: c for f in _FAMILIES for n, c in zip(f.split(","), _PALETTE, strict=False) if n}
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
    import seaborn as sns  # it takes a second, which a figure for a paper does not need

    size = {"figure.figsize": (6.4, 3.4), "figure.dpi": 100, "figure.constrained_layout.use": True}
    sns.set_theme("notebook", "whitegrid", _PALETTE, "DejaVu Sans", 0.85, rc=size)


def colours(labels: Iterable[Any]) -> dict[Any, str]:
    """A colour for each label, such as a party or a method. Up to 13 are all different.

    The names in our own corpora and experiments have fixed colours. Any other follows from its
    name, unless that colour is taken: give the same labels, in any order, to get the same colours.
    """
    labels, found = list(dict.fromkeys(labels)), dict[Any, str]()
    for label in sorted(labels, key=lambda label: (label not in FIXED, str(label))):
        start = crc32(str(label).encode()) % len(_PALETTE)
        wishes = [FIXED.get(label, _PALETTE[start]), *_PALETTE[start:], *_PALETTE[:start]]
        found[label] = next((c for c in wishes if c not in found.values()), wishes[0])
    return {label: found[label] for label in labels}


def plain(text: object) -> str:
    """Users' text as Matplotlib must get it, so that ``$x_1$`` is not set as mathematics."""
    return str(text).replace("$", r"\$")


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """The given Axes, or those of a new figure."""
    return ax or plt.subplots(figsize=size)[1]
