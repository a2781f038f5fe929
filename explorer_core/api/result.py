"""`Result`: a clustering together with its table, its Spec, its names and its proof."""

import os
from collections.abc import Hashable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer_core import phrases
from explorer_core.analysis.describe.description import Description
from explorer_core.analysis.describe.name_suggestions import is_embedding
from explorer_core.analysis.describe.wording import wording_of
from explorer_core.api import exports, summary
from explorer_core.api.app_process import open_in_app
from explorer_core.data.dataset import Dataset
from explorer_core.data.partial_rows import with_placed
from explorer_core.data.place_display import PlaceDisplay
from explorer_core.errors import InputError
from explorer_core.export.labelled_rows import LabelledRows
from explorer_core.export.output_files import check_outputs, write_all
from explorer_core.export.saved_model import Model
from explorer_core.problem.clustering import Clustering
from explorer_core.runtime.progress import Progress, reporting
from explorer_core.runtime.timing import TimeBudget
from explorer_core.spec import Spec
from explorer_core.workspace import cluster_names
from explorer_core.workspace.stored_runs import Run
from explorer_core.workspace.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

    from explorer_core.analysis.choose_k.advice import Advice
    from explorer_core.api.comparison import Comparison
    from explorer_core.export.story.findings import Findings
    from explorer_core.export.story.parts import Story
    from explorer_core.proofs.proof import Proof

STORY_SECONDS = 5  # for the proof in a report or slides, and at most as much for the search for other answers
COUNTS_SECONDS = 20  # for the plans with other counts of depots; those not found by then are left out


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `solve` returns. It prints as a summary, and shows its profiles in a notebook. Clusters count from 1.

    Attributes
    ----------
    kind, k, sizes, cost, notes
        As in `fit --json`.
    clusters : pandas.Series
    names : list of str
    spec : Spec
        Every decision that made it.
    clustering : Clustering
        The result of `cluster` beneath it, which counts from 0.

    Examples
    --------
    >>> from explorer_core import solve
    >>> result = solve([[1, 1], [2, 1], [8, 9], [9, 9], [9, 8]], 2).rename(["Small", "Large"])
    >>> result.sizes, result.to_frame()["cluster_name"].tolist()
    ([2, 3], ['Small', 'Small', 'Large', 'Large', 'Large'])
    >>> result.profiles()["share"].tolist(), len(result.rules()), result.predict([[0, 0]]).tolist()
    ([0.4, 0.6], 2, [1])
    >>> result.prove(seconds=5).gap < 1e-4
    True
    """

    work: Workspace
    dataset: Dataset
    clustering: Clustering
    proof: "Proof | None" = None
    advice: "Advice | None" = None  # on k, if that was left to it
    frame: Any = None  # the user's DataFrame, if they gave one
    progress: Progress = False
    findings: "Findings | None" = None  # for the story, if the caller has worked them out
    cache: dict[Hashable, Any] = field(default_factory=dict)  # of the description

    def __post_init__(self) -> None:
        object.__setattr__(self, "dataset", self.dataset.with_words(self.work.view_options.words))

    @classmethod
    def of(cls, work: Workspace, dataset: Dataset, clustering: Clustering, **more: Any) -> "Result":
        """Return the Result of a search, with its clusters numbered as the work has them."""
        if clustering.stop_reason == "interrupted" and not work.adopted_run:  # no search would stop there again
            work = work.adopting(Run.of(work.spec, clustering))
        if work.namings:
            order = cluster_names.best_match(work.namings, dataset, clustering).order
            clustering = cluster_names.renumbered(clustering, order)
        return cls(work, dataset, clustering, **more)

    @property
    def spec(self) -> Spec:
        return self.work.spec

    @property
    def kind(self) -> str:
        return self.dataset.kind.name

    @property
    def k(self) -> int:
        return self.clustering.k

    @property
    def sizes(self) -> list[int]:
        return with_placed(self.dataset, self.clustering)[1].sizes.tolist()

    @property
    def cost(self) -> float:
        return self.clustering.cost + self.display.costs.standing_cost

    @property
    def notes(self) -> list[str]:
        """Sentences on everything that was dropped, guessed, sampled or odd."""
        return [*filter(None, [self.work.recognised]), *summary.notes(self.dataset, self.clustering)]

    @property
    def clusters(self) -> "pd.Series":
        """Each row's cluster from 1, or <NA> if it was left out, on the index of the input."""
        from explorer_core.api.data_frames import cluster_series

        return cluster_series(self.labelled_rows, self._own_rows)

    @property
    def names(self) -> list[str]:
        """The clusters' names: those that were given, and else suggestions."""
        suggested = self._default_names if self.display.names_sites else self.description.suggested_names
        return [given or name for given, name in zip(self._given_names, suggested, strict=True)]

    def rename(self, names: Sequence[str] | Mapping[int, str]) -> "Result":
        """Return a Result with these names: one for each cluster, or a dict by cluster from 1.

        The names that are given go into the labelled rows and every file. `rename(result.names)` takes the suggestions.
        """
        by_number = dict(names) if isinstance(names, Mapping) else dict(enumerate(names, 1))
        if isinstance(names, str) or not (isinstance(names, Mapping) or len(by_number) == self.k):
            raise InputError(f"Give {phrases.count(self.k, 'name')} in a list, or some of them in a dict by cluster.")
        if unknown := [number for number in by_number if number not in range(1, self.k + 1)]:
            raise InputError(f"There is no cluster {unknown[0]!r}: they count from 1 to {self.k}.")
        given = [str(by_number.get(j, name)).strip() for j, name in enumerate(self._given_names, 1)]
        namings = cluster_names.renamed(self.work.namings, self.dataset, self.clustering, given)
        return replace(self, work=replace(self.work, namings=namings))

    def to_frame(self) -> Any:
        """Return every row with its own types, `cluster` and `distance`: in polars if it came so, else in pandas."""
        from explorer_core.api.data_frames import labelled_frame

        return labelled_frame(self.labelled_rows, self._own_rows)

    def profiles(self) -> "pd.DataFrame":
        """Return a row for each cluster: its name, size and share, the columns' means, and the rates of some values."""
        from explorer_core.api.data_frames import profile_frame

        return profile_frame(self.description.profiles, self.names)

    def rules(self) -> "pd.DataFrame":
        """Return a few rules on the table's columns that give most rows their cluster, and each one's precision."""
        from explorer_core.api.data_frames import rule_frame

        return rule_frame(self.description.rules, self.names)

    def plot(self) -> "go.Figure":
        """Return the rows, coloured by cluster, as a Plotly figure: on a map if they are places."""
        from explorer_core.figures.result_figure import result_figure

        return result_figure(self.display, self.clustering, self.names)

    def prove(self, seconds: float = 10, scheduler: str | None = None) -> "Proof":
        """Return a cost that no clustering can go below, as `explorer_core.prove` does, within this time."""
        from explorer_core.proofs.prover import proving_for

        with (
            reporting(self.progress) as say,
            closing(proving_for(self.clustering, seconds, scheduler=scheduler)) as proofs,
        ):
            for proof in proofs:
                say(f"Proving: the gap is at most {phrases.gap(proof.gap)}")
        return proof

    def with_proof(self, proof: "Proof") -> "Result":
        """Return a Result that holds this proof of it, and the cheaper clustering that the proof found, if any."""
        if not proof.improved:
            return replace(self, proof=proof)
        note = f"The proof found this clustering, which is cheaper than the search's {phrases.number(self.cost, 8)}."
        best = replace(proof.best, notes=(*proof.best.notes, note))
        work = self.work.adopting(Run.of(self.spec, best))
        found = Result.of(work, self.dataset, best, advice=self.advice, frame=self.frame, progress=self.progress)
        return replace(found, proof=replace(proof, result=found.clustering, best=found.clustering))

    def predict(self, data: Any, distances: Any = None, **reading: Any) -> "pd.Series":
        """Return the clusters of new rows, as `clusters` has them. See `SavedModel.predict`."""
        from explorer_core.api.model import SavedModel

        return SavedModel(self.model).predict(data, distances, **reading)

    def compare(self, data: Any, id: str | None = None, **options: Any) -> "Comparison":
        """Return what has changed in newer rows, which are matched with these by `id`. See `SavedModel.compare`."""
        from explorer_core.api.model import SavedModel

        return SavedModel(self.model, self).compare(data, id, **options)

    def save(
        self, path: str | os.PathLike[str], what: str | None = None, template: str | os.PathLike[str] | None = None
    ) -> None:
        """Write a file, whole or not at all. Its ending says what it holds, unless `what` does.

        The labelled rows are .csv, .xlsx or .geojson; the report .html; the slides .pptx; the rules .sql; the model
        .json; the project .cluster; and the certificate .cert. "sites" and "summary" need `what`.
        The slides take the look of a `template`, which is a .pptx or .potx file.
        """
        path = Path(path)
        if what is not None and what not in exports.EXPORTS:
            raise InputError(f"A result is saved as one of {', '.join(exports.EXPORTS)}, not as {what!r}.")
        what = what or exports.export_named(path)
        exports.check_ending(what, path)
        exports.check_data_fits(path, self.display)
        check_outputs([path], [])
        work = replace(self.work, template=exports.template_for(what, path, template)) if template else None
        write_all({path: exports.pieces(replace(self, work=work) if work else self, what, path.suffix)})

    def explore(self, browser: bool = True, wait: bool | None = None) -> str:
        """Open this result in the app, and return its address. The app runs until Python ends.

        In a script, `wait` is true by default, and the call returns only after Ctrl-C.
        """
        return open_in_app(self.work, browser, wait)

    def __repr__(self) -> str:
        return summary.text(self, self.notes)

    def _repr_html_(self) -> str:
        return summary.html(self)

    # For the app, the command line and the exports

    @cached_property
    def display(self) -> PlaceDisplay:
        return self.work.display(self.dataset)

    @cached_property
    def description(self) -> Description:
        view = self.work.view_options
        return Description(self.dataset, self.clustering, view.rule_count, view.medians, self.cache)

    @cached_property
    def shown_names(self) -> list[str]:
        """The names in pages and files: those that were given, and else the sites' places or "Cluster 1"."""
        return [given or name for given, name in zip(self._given_names, self._default_names, strict=True)]

    @property
    def model_details(self) -> dict[str, Any]:
        """What a model takes from the work, beside the data and the clustering."""
        # The names of embeddings come from other columns, of which a model must hold nothing.
        by_columns = self.dataset.kind.clusters_columns and not (self.display.names_sites or is_embedding(self.dataset))
        suggested = self.description.suggested_names if by_columns and not all(self._given_names) else ()
        return {"sites_are": self.display.sites_are, "options": self.spec.problem, "suggested_names": suggested}

    @cached_property
    def model(self) -> Model:
        return Model.of(self.dataset, self.clustering, self.shown_names, **self.model_details)

    @cached_property
    def labelled_rows(self) -> LabelledRows:
        return LabelledRows.of(self.dataset, self.clustering, self.shown_names, self.display.unit)

    @cached_property
    def story(self) -> "Story":
        """What the report and the slides say. Without `findings`, this proves the result and checks its k first."""
        from explorer_core.export.story.outline import story_of

        return story_of(self.findings or self.investigate(STORY_SECONDS), self.work.title, self.work.notes)

    def known_findings(self, **found: Any) -> "Findings":
        """Return the Findings for a story, with whatever has been `found` beyond the description."""
        from explorer_core.export.story.findings import Findings
        from explorer_core.workspace.kept_plans import compare_plans

        if (survey := found.get("survey")) and survey.advice:
            found["survey"] = replace(survey, advice=survey.advice.reworded(self.dataset.words.reworded))
        description = None if self.display.names_sites else self.description
        if self.display.names_sites:
            found = {"comparison": compare_plans(self.work, self.dataset, self.clustering)} | found
        return Findings(self.display, self.clustering, description, given_names=self.shown_names, **found)

    def investigate(self, seconds: float) -> "Findings":
        """Prove the result unless it has a proof, and look for other answers in what is left of the proof's time."""
        from explorer_core.analysis.choose_k.k_scan import advised
        from explorer_core.analysis.uniqueness.agreement_prover import prove_agreement
        from explorer_core.workspace.count_comparison import comparing_counts

        proof = self.proof or self.prove(seconds)
        agreement = gains = None
        with reporting(self.progress) as say:
            if proof.stop_reason != "time up" and (left := min(seconds - proof.history[-1][0], STORY_SECONDS)) > 0:
                say("Looking for other answers")
                agreement = prove_agreement(self.clustering, left)
            say("Describing the clusters")
            survey = None if self.display.names_sites else advised(self.clustering.problem)
            if self.display.names_sites:
                with closing(comparing_counts(self.dataset, self.spec, self.clustering, briefly=True)) as counts:
                    *_, gains = None, *TimeBudget(COUNTS_SECONDS).run(counts)
        return self.known_findings(proof=proof, agreement=agreement, survey=survey, gains=gains)

    @cached_property
    def _given_names(self) -> list[str]:
        return cluster_names.best_match(self.work.namings, self.dataset, self.clustering).names

    @cached_property
    def _default_names(self) -> list[str]:
        return wording_of(self.display).default_names(self.clustering)

    @property
    def _own_rows(self) -> Any:
        """The user's DataFrame, unless it was spread into other rows."""
        return None if self.spec.preparation.pivot else self.frame
