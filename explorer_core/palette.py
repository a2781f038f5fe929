"""The colours of every page, chart and export. All of them show on white and on near-black."""

# The first six are Okabe and Ito's colour-blind safe set; the rest lean on Paul Tol's.
CLUSTERS = (
    "#1F7FC4", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00",
    "#8468D9", "#A8A632", "#9C6B4E", "#44BBB0", "#B8407E", "#8794A3",
)  # fmt: skip
# For a column's levels, which must not be mistaken for clusters.
CATEGORIES = (
    "#5B4FCF", "#EE6677", "#99A800", "#8C564B", "#00A0B0",
    "#C23FC2", "#2E7D32", "#F0A58F", "#A9A2F0", "#B8860B",
)  # fmt: skip
TEXT = "#22262E"  # on paper and slides, which are always light
MUTED = "#8A8F98"
GRID = "rgba(138,143,152,0.2)"
COST = "#7A8089"
BOUND = "#7B61D1"
# From nothing to much, starting transparent so that zero is the page's own background.
SEQUENTIAL = ((0.0, "rgba(123,97,209,0)"), (0.6, "rgba(123,97,209,0.8)"), (1.0, "#A23BB8"))
DIVERGING = ((0.0, "#2F7FC1"), (0.5, "rgba(138,143,152,0.08)"), (1.0, "#D9632B"))
REACH = 2.5  # standard deviations from the average at which a profile's colour is full


def colour(cluster: int) -> str:
    """The colour of a cluster numbered from 0, or grey for −1. Past twelve they repeat, and numbers tell them apart."""
    return MUTED if cluster < 0 else CLUSTERS[cluster % len(CLUSTERS)]


def ink(cluster: int) -> str:
    """Black or white, whichever reads better on this cluster's colour."""
    red, green, blue = bytes.fromhex(colour(cluster)[1:])
    return "#14171C" if 0.299 * red + 0.587 * green + 0.114 * blue > 140 else "#FFFFFF"


def tint(deviation: float) -> str:
    """The colour of a profile's cell on white, pale enough to read and print."""
    strength = 0.8 * min(abs(deviation) / REACH, 1)
    full = bytes.fromhex(DIVERGING[-1 if deviation > 0 else 0][1][1:])
    return "#" + bytes(round(255 + strength * (channel - 255)) for channel in full).hex().upper()
