"""Draw linear, polynomial and Gaussian boundaries on two-dimensional data, as C varies.

Run ``python examples/boundaries.py [FILE]``; the default is boundaries.png.
"""

import sys

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay

from netsvm import NetworkSVC

KERNELS = {
    "Linear": NetworkSVC(),
    "Cubic": NetworkSVC(kernel="poly", degree=3, coef0=1),
    "Gaussian": NetworkSVC(kernel="rbf", gamma=2),
}
COSTS = (0.1, 1, 100)
X, y = make_moons(100, noise=0.25, random_state=0)


def draw(axes: Axes, model: NetworkSVC) -> None:
    """Show the boundary, the margin as dashes, and the support vectors in rings."""
    lines = {"levels": [-1, 0, 1], "linestyles": ["--", "-", "--"], "linewidths": 1}
    DecisionBoundaryDisplay.from_estimator(
        model, X, plot_method="contour", eps=0.3, ax=axes, colors="black", **lines
    )
    for label, (colour, marker) in enumerate([("#0072B2", "o"), ("#D55E00", "^")]):
        axes.plot(*X[y == label].T, marker, color=colour, markersize=3.5)
    axes.plot(*model.support_vectors_.T, "o", color="grey", fillstyle="none", ms=7, mew=0.5)
    axes.set(xticks=[], yticks=[])


if __name__ == "__main__":
    figure = Figure((8, 6.5), layout="constrained")
    for row, (name, model) in zip(figure.subplots(3, 3), KERNELS.items(), strict=True):
        for axes, C in zip(row, COSTS, strict=True):
            draw(axes, model.set_params(C=C).fit(X, y))
            axes.set_title(f"{name}, C = {C:g}", fontsize=10)
    figure.savefig(sys.argv[1] if sys.argv[1:] else "boundaries.png")
