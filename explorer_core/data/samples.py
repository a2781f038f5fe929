"""The sample data sets, each with a suitable k and scaling. Some are invented, by seeded generators."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from explorer_core.data import invented_customers, invented_meters, invented_survey, invented_tickets


@dataclass(frozen=True)
class Sample:
    """A data set of scikit-learn's, whose `file` holds the `columns`, then the `label` as an index into `levels`."""

    title: str
    k: int
    scale: str
    about: str
    file: str
    columns: Sequence[str]
    label: str
    levels: Sequence[str]

    def load(self) -> dict[str, Any]:
        """Return the columns by name. The file is read directly, as importing scikit-learn takes seconds."""
        package = find_spec("sklearn")
        folder = Path(str(package and package.origin)).parent / "datasets" / "data"
        *values, codes = np.loadtxt(folder / self.file, delimiter=",", skiprows=int(self.file.endswith(".csv"))).T
        return dict(zip(self.columns, values, strict=True)) | {self.label: np.array(self.levels)[codes.astype(int)]}


@dataclass(frozen=True)
class Places:
    """A sample of places, whose `file` holds a name, a latitude, a longitude and the `weight` for each."""

    title: str
    k: int
    about: str
    file: str
    weight: str

    def load(self) -> dict[str, Any]:
        with Path(__file__).with_name(self.file).open(encoding="utf-8", newline="") as file:
            (label, *names), *numbers = zip(*csv.reader(file), strict=True)
        return {label: np.array(names)} | {name: np.array(cells, dtype=float) for name, *cells in numbers}


@dataclass(frozen=True)
class Invented:
    """An invented sample, whose columns `load` draws from a fixed seed. It is recognised as a user's file is."""

    title: str
    k: int
    about: str
    load: Callable[[], dict[str, Any]]


_IRIS = [f"{part} {side} (cm)" for part in ("sepal", "petal") for side in ("length", "width")]
_WINE = [
    "alcohol", "malic acid", "ash", "alcalinity of ash", "magnesium", "total phenols", "flavanoids",
    "nonflavanoid phenols", "proanthocyanins", "color intensity", "hue", "od280/od315 of diluted wines", "proline",
]  # fmt: skip
_NUCLEUS = [
    "radius", "texture", "perimeter", "area", "smoothness",
    "compactness", "concavity", "concave points", "symmetry", "fractal dimension",
]  # fmt: skip
_CANCER = [wording.format(measure) for wording in ("mean {}", "{} error", "worst {}") for measure in _NUCLEUS]
_PIXELS = [f"pixel {row} {column}" for row in range(8) for column in range(8)]

SAMPLES: dict[str, Sample | Places | Invented] = {
    "iris": Sample(
        "Iris", 3, "none", "150 flowers of three species (Fisher, 1936).",
        "iris.csv", _IRIS, "species", ["setosa", "versicolor", "virginica"],
    ),
    "wine": Sample(
        "Wine", 3, "standard", "178 wines of three cultivars (UCI).",
        "wine_data.csv", _WINE, "cultivar", ["A", "B", "C"],
    ),
    "cancer": Sample(
        "Breast cancer", 2, "standard", "569 biopsies (Wisconsin, UCI).",
        "breast_cancer.csv", _CANCER, "diagnosis", ["malignant", "benign"],
    ),
    "digits": Sample(
        "Digits", 10, "none", "1,797 handwritten digits (UCI).",
        "digits.csv.gz", _PIXELS, "digit", [f"digit {digit}" for digit in range(10)],
    ),
    "cities": Places(
        "US cities", 8, "Cities of 50,000 people or more (GeoNames, CC BY 4.0).",
        "us_cities.csv", "population",
    ),
    "customers": Invented("Customers", 4, "600 invented customers of a shop.", invented_customers.customers),
    "purchases": Invented("Purchases", 4, "Two years of an invented shop's orders.", invented_customers.purchases),
    "survey": Invented("Survey", 3, "500 invented answers by bus passengers.", invented_survey.survey),
    "meters": Invented("Meters", 4, "A day's hourly use at 300 invented electricity meters.", invented_meters.meters),
    "tickets": Invented("Tickets", 6, "480 invented messages to a shop's support.", invented_tickets.tickets),
}  # fmt: skip
