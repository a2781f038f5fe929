"""Works every figure on the marketing file's slides out again, with pandas and from the labels alone."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import silhouette_score

NUMBER = re.compile(r"(?<![\w.])[-+]?\d+(?:,\d{3})*(?:\.\d+)?%?")
TESTS = {"over ": pd.Series.gt, "at most ": pd.Series.le, "": pd.Series.eq}
SPEND = ["MntWines", "MntFruits", "MntMeatProducts", "MntFishProducts", "MntSweetProducts", "MntGoldProds"]


class Marketing:
    CLUSTERED = ("Income", "Kidhome", "Teenhome", "NumWebVisitsMonth", *SPEND)

    def __init__(self, path, labels, X, title, names):
        """`title` gives a column its shown name, and `names` are the groups' on the slides."""
        self.names = names
        self.whole = pd.read_csv(path, sep=None, engine="python")
        self.frame = self.whole.dropna(subset=list(self.CLUSTERED)).reset_index(drop=True)
        self.cluster = pd.Series(labels + 1)
        self.scaled = pd.DataFrame(X)
        self.sizes = self.cluster.value_counts().sort_index()
        self.shares = self.sizes / len(self.frame)
        spend = self.frame[SPEND].sum(axis=1)
        self.spend = spend.groupby(self.cluster).sum() / spend.sum()
        self.columns = {title(name).casefold(): name for name in self.whole} | {
            name.casefold(): name for name in self.whole
        }
        self.response = self.frame["Response"].groupby(self.cluster).mean()
        self.checked = 0

    def slide(self, slide):
        """Checks a slide, and gives the number of figures on it. A figure that no rule here explains is a failure."""
        self.checked = 0
        if slide.title == "The rules":
            self.rules = [(int(row[0].split()[1]), self.meeting(row[1])[0]) for row in slide.rows[1:]]
            self.ruled = sum(own * met for own, met in self.rules)
        j = next((int(found[1]) for found in re.finditer(r"This is group (\d)", slide.text)), None)
        for sentence in (slide.title, *slide.sentences):
            self.agree(sentence, self._in_sentence(sentence, j))
        header = slide.rows[0] if slide.rows else []
        for row in slide.rows[0 if header and header[0].startswith("The ") else 1 :]:
            self.agree(" ".join(row[1:]), self._in_row(slide.title, header, row, j))
        if slide.chart:
            self._chart(slide.chart, j)
        return self.checked

    def agree(self, text, expected):
        """Each number in the text, names apart, is the expected one to its last digit."""
        written = NUMBER.findall(re.sub(r"“.*?”|95% interval|shows the 3 values", "", text))
        assert len(written) == len(expected), text
        for number, value in zip(written, expected, strict=True):
            digits = number.rstrip("%").replace(",", "")
            half_a_digit = 0.5001 * 10.0 ** -len(digits.partition(".")[2])
            assert float(digits) == pytest.approx(value * (100 if "%" in number else 1), abs=half_a_digit), text
        self.checked += len(written)

    def number(self, heading):
        return (
            self.names.index(name) + 1 if (name := heading.lstrip("● ")) in self.names else int(NUMBER.search(name)[0])
        )

    def column(self, label):
        name, _, answer = label.split("\n")[0].partition(": ")
        return (self.named(name) == answer).astype(float) if answer else self.named(name)

    def named(self, title):
        return self.frame[self.columns[title.casefold()]]

    def interval(self, values):
        if set(values) <= {0, 1}:
            return list(stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson"))
        return list(stats.t.interval(0.95, len(values) - 1, values.mean(), values.sem()))

    def meeting(self, rule):
        """The rows that meet a rule as printed, and the thresholds in it."""
        met = pd.Series(True, self.frame.index)
        thresholds = []
        for name, tests in re.findall(r"“([^”]+)” is ([^“]+)", rule):
            for test, number in re.findall(rf"(over |at most |)({NUMBER.pattern})", tests):
                thresholds.append(float(number.replace(",", "")))
                met &= TESTS[test](self.named(name), thresholds[-1])
        return met, thresholds

    def _in_sentence(self, sentence, j):
        n = len(self.frame)
        leader = (self.spend - self.shares).idxmax()
        if sentence == "The 3 groups at a glance":
            return [3]
        if sentence.startswith("3 groups among"):
            return [3, n]
        if "fall into" in sentence:
            return [n, 3, *([self.sizes.min(), self.sizes.max()] if "clusters of" in sentence else [])]
        if sentence.startswith("Look first at"):
            own = self.number(_names(sentence)[0])
            assert own == self.response.idxmax()
            responses = self.frame["Response"].groupby(self.cluster).sum()
            return [self.shares[own], responses[own] / responses.sum(), self.spend[own]]
        if "account for" in sentence:
            own = j or leader
            own = (self.spend - self.shares).idxmin() if "other end" in sentence else own
            return [self.shares[own], self.spend[own]]
        if re.match(r"[\d,]+ customers \(", sentence):
            return [self.sizes[j], self.shares[j]]
        if "This is group" in sentence:
            return [j]
        if sentence.startswith("Response: "):
            return (
                [self.response[j], self.frame["Response"].mean()] if j else [self.response.max(), self.response.min()]
            )
        if "across all" in sentence:
            return [self.frame["Response"].mean()]
        if "most like" in sentence:
            used = self.frame[list(self.CLUSTERED)]
            centres = used.groupby(self.cluster).mean() / used.std()
            other = ((centres - centres.loc[j]) ** 2).sum(axis=1).drop(j).idxmin()
            told = re.findall(r"(higher|lower|more|fewer) “?(.*?)”? \(", sentence.partition(", but ")[2])
            means = [self.named(name).groupby(self.cluster).mean() for _, name in told]
            is_more = [word in ("higher", "more") for word, _ in told]
            assert is_more == [x[j] > x[other] for x in means]
            return [mean[i] for mean in means for i in (j, other)]
        if sentence.startswith("Who they are"):
            return self._averages(sentence, j)
        if "runs from" in sentence:
            means = self.named(_names(sentence)[0]).groupby(self.cluster).mean()
            return [means.min(), means.idxmin(), means.max(), means.idxmax()]
        if "A PCA view" in sentence:
            variances = np.linalg.eigvalsh(self.scaled.cov())
            return [sum(variances[-2:]) / sum(variances), 2_000, n]
        if "rules put" in sentence:
            return [len(self.rules), (self.ruled == self.cluster).mean()]
        return []

    def _averages(self, portrait, j):
        titles = re.findall(r"(?:high|low) ([\w ]+) \(average|born around", portrait, re.IGNORECASE)
        return [self.named(title or "Year_Birth")[self.cluster == j].mean() for title in titles]

    def _in_row(self, title, header, row, j):
        if title.endswith("at a glance"):
            own = self.number(row[0])
            return [*self._averages(row[1], own), *(each[own] for each in (self.shares, self.spend, self.response))]
        if title == "Overview":
            return [self.sizes[int(row[0][-1])], self.shares[int(row[0][-1])]]
        if title.startswith("The rules"):
            own = int(row[0].split()[1])
            self.agree(row[0], [own, *([(self.ruled[self.cluster == own] == own).mean()] if "\n" in row[0] else [])])
            met, thresholds = self.meeting(row[1])
            return [*thresholds, met.sum(), (self.cluster[met] == own).mean()]
        if title.startswith("How this"):
            return {"The data": [len(self.frame), len(self.whole) - len(self.frame)], "The method": [7]}.get(row[0], [])
        if row[0] == "Share of the customers":
            return [self.shares[self.number(heading)] for heading in header[1:-1]]
        if title == "Method and proof":
            cost = ((self.scaled - self.scaled.groupby(self.cluster).transform("mean")) ** 2).to_numpy().sum()
            method = [len(self.CLUSTERED), 1, cost, len(self.whole) - len(self.frame)]
            separation = [silhouette_score(self.scaled, self.cluster)]
            return {"The method": method, "The separation": separation, "The proof": []}[row[0]]
        values = self.column(row[0])
        expected = []
        for heading, cell in zip(header[1:-1], row[1:-1], strict=True):
            own = values[self.cluster == self.number(heading)]
            expected += [own.mean(), *(self.interval(own) if "\n" in cell else [])]
        return [*expected, values.mean()]

    def _chart(self, chart, j):
        labels = list(chart.plots[0].categories)
        if j:
            pairs = np.array([[x[self.cluster == j].mean(), x.mean()] for x in map(self.column, labels)])
            for series, values in zip(chart.series, pairs.T, strict=True):
                self.agree(" ".join(point.data_label.text_frame.text for point in series.points), values)
            expected = (pairs / pairs[:, 1:]).T.tolist()
        else:
            order = list(map(self.number, labels))
            figures = [self.response] if len(chart.series) == 1 else [self.spend, self.shares]
            expected = [own[order].tolist() for own in figures]
        for series, values in zip(chart.series, expected, strict=True):
            assert series.values == pytest.approx(values)
            self.checked += len(values)


def _names(sentence):
    return re.findall("“(.*?)”", sentence)
