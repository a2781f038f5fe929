"""The panels of the SDP and NMF page: heatmaps of the partition, the SDP's Z and NMF's UUᵀ, and their explanations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.arrays import Ints
from explorer_core.data.generators import SHAPES
from explorer_core.figures import heatmaps
from explorer_core.figures.scatter import scatter
from explorer_core.geometry.plane_view import sample_rows
from explorer_core.lessons.block_matrices import block_top, compared, renumbered
from explorer_core.options import options_of
from explorer_core.problem.clustering import Clustering
from explorer_core.relaxations import forms
from explorer_core.relaxations.factorisation import Factored, factorising
from explorer_core.relaxations.sdp.peng_wei import Relaxed
from explorer_core.runtime.jobs import Job
from explorer_core.runtime.resumable import yield_each
from explorer_core.spec import GeneratorOptions
from explorer_core.ui import current, session
from explorer_core.ui.sdp_nmf import sdp_job
from explorer_core.ui.widgets import live, page
from explorer_core.ui.widgets.lesson import usual_view

_SIDE = 285  # pixels: the heatmaps and their clusterings fit a laptop's screen together
_SDP = "The semidefinite program (SDP) gives up the rank, so Z may blur, and gains a proven bound."


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    problem: str
    loss: str
    caveat: str


FORMS = {
    "gram": Form(
        "NMF of XXᵀ",
        "NMF: UUᵀ fitted to XXᵀ",
        r"\min_{U \ge 0} \|XX^\top - UU^\top\|^2",
        "‖XXᵀ − UUᵀ‖² / ‖XXᵀ‖²",
        "Nonnegative matrix factorisation (NMF) keeps only the rank and U ≥ 0. Its UUᵀ is no partition matrix: its "
        "trace is {trace}, where a partition's is {k}. It misses {missed} of XXᵀ{negative}. It has its own colour "
        "scale, depends on where the origin is, and bounds nothing.",
    ),
    "kernel": Form(
        "Kernel",
        "NMF: UUᵀ fitted to a kernel",
        r"\min_{U \ge 0} \|A - UU^\top\|^2, \quad A \text{ a normalised Gaussian kernel}",
        "‖A − UUᵀ‖² / ‖A‖²",
        "This UUᵀ is fitted to a Gaussian kernel, which links near neighbours. It has its own colour scale, and the "
        "order of its own clusters. They have no sites and can follow curves that lie well apart, so a higher "
        "k-means cost need not mean worse groups. It bounds nothing.",
    ),
    "constrained": Form(
        "Constrained",
        "NMF: UUᵀ with UUᵀ1 = 1",
        r"\max_{U \ge 0} \langle XX^\top, UU^\top \rangle, \quad UU^\top 1 = 1,\ \|U\|^2 = k",
        "Relaxed cost",
        "With row sums of 1 and a trace of {k} put back, UUᵀ is on the SDP's scale. Its relaxed cost, {loss}, is no "
        "bound: the search is local.",
    ),
}


def nmf_job(means: Clustering, form: str) -> Job[Factored]:
    def rounding() -> Iterator[Factored]:
        factored = yield from yield_each(factorising(means.X, means.k, form))
        _ = factored.labels  # a clustering of its own, so it is done here and not on the page

    return live.watch(f"nmf {form}", current.key_of(means), rounding)


def side_by_side(means: Clustering, sdp: Relaxed, nmf: Job[Factored]) -> None:
    """Draw the three heatmaps, each above the clustering that it rounds to."""
    factored = nmf.latest
    labels = {"k-means": means.labels, "the SDP": sdp.labels}
    if factored and not nmf.running:
        labels["NMF"] = factored.labels
    first, second, third = st.columns(3)
    with first:
        st.markdown("**k-means: its partition's UUᵀ**")
        page.chart(sdp_job.heatmap(means, forms.factor(means.labels), _SIDE), "heatmap-partition")
        _rounding(means, "k-means", labels)
    with second:
        st.markdown("**SDP: Z, of any rank**" if sdp.progress == 1 else "**SDP: Z so far**")
        page.chart(sdp_job.heatmap(means, sdp.factor, _SIDE), "heatmap-sdp")
        _rounding(means, "the SDP", labels)
    if factored:
        with third:
            st.markdown(f"**{FORMS[factored.form].title}**")
            order, bands = _arrangement(means, factored)
            top = block_top(means) if factored.form == "constrained" else None
            page.chart(heatmaps.blocks(factored.U[order], bands, top, _SIDE), "heatmap-nmf")
            if "NMF" in labels:
                _rounding(means, "NMF", labels, with_sites=factored.form != "kernel")
            else:
                page.caption(f"Step {len(factored.losses):,} of projected gradient.")


def progress(film: sdp_job.SdpPlayback, nmf: Job[Factored]) -> None:
    """Draw a progress bar and Stop while anything is being solved, and Keep going after a stop."""
    unfinished = [job for job in (*film.jobs, nmf) if not job.finished]
    if film.playing and film.frame.progress < 1:
        st.progress(film.frame.progress, width=110)
    if any(job.running for job in unfinished):
        st.button("Stop", icon=":material/stop:", key="sdp-stop", on_click=_stop, args=(unfinished,))
    elif unfinished:
        st.button("Keep going", icon=":material/play_arrow:", key="sdp-more", on_click=_go_on, args=(unfinished,))


def explanations(means: Clustering, film: sdp_job.SdpPlayback, factored: Factored, nmf_finished: bool) -> None:
    """Say under each heatmap what its matrix is, and what was given up to get it."""
    shared_by = "here and for the SDP" if factored.form == "kernel" else "in all three"
    first, second, third = st.columns(3)
    with first:
        page.text(
            f"Rows and columns are points, in one order {shared_by}. An entry is 1/size for two points of one "
            f"cluster, else 0: {phrases.count(means.k, 'block')}, rank {means.k}. Where two clusterings differ, "
            "the adjusted Rand index (ARI) says how alike they are: 1 at most."
        )
    with second:
        page.text(f"{_SDP} {_how_to_sharpen(film.frame, film.jobs[-1].finished)}")
    with third:
        page.text(_caveat(factored) + ("" if nmf_finished else " It was stopped early."))


def inside(means: Clustering, sdp: Relaxed, factored: Factored) -> None:
    """Draw the details: Z's spectrum and the U that it holds, and NMF's loss and its U."""
    order, form = sdp_job.order_of(means), FORMS[factored.form]
    st.latex(r"\text{SDP: } \max \langle XX^\top, Z \rangle, \quad Z \succeq 0,\ Z \ge 0,\ Z1 = 1,\ \mathrm{tr}\,Z = k")
    left, right = st.columns(2)
    with left:
        page.chart(heatmaps.spectrum(sdp.spectrum, means.k), "spectrum")
        share = sdp.spectrum[: means.k].sum() / means.k
        page.caption(f"The first {means.k} hold {share:.1%} of Z's trace. A partition's hold all of it.")
    with right:
        if sdp.U is None:
            why = "The relaxation is not tight" if sdp.progress == 1 else "The SDP was stopped before its end"
            page.text(f"{why}, so no U can be read off Z. The rows of ZX are clustered instead.")
        else:
            page.chart(heatmaps.columns(sdp.U[order], means.labels[order]), "recovered")
            page.caption("The U recovered from Z: one column a cluster, and 1/√size for its points.")
    st.latex(r"\text{NMF: } " + form.problem)
    left, right = st.columns(2)
    with left:
        page.chart(heatmaps.loss_curve(factored.losses, form.loss, log=factored.form != "constrained"), "losses")
        steps = phrases.count(len(factored.losses), "step")
        page.caption(f"{phrases.number(factored.losses[-1])} after {steps} of projected gradient.")
    with right:
        order, bands = _arrangement(means, factored)
        page.chart(heatmaps.columns(factored.U[order], bands), "factor")
        page.caption(f"NMF's U, {factored.U.shape[0]:,} × {factored.U.shape[1]}. A point may weigh in several columns.")


def _arrangement(means: Clustering, factored: Factored) -> tuple[Ints, Ints]:
    """Return the order of NMF's rows, and their clusters in that order.

    The kernel's clusters may cut across those of k-means, in whose order its blocks would look like noise.
    """
    if factored.form != "kernel":
        order = sdp_job.order_of(means)
        return order, means.labels[order]
    labels = renumbered(factored.labels, means.labels)
    order = np.lexsort((-factored.U.max(axis=1), labels))
    return order, labels[order]


def _caveat(factored: Factored) -> str:
    """Return the form's caveat with this U's figures. Centred data puts much of XXᵀ beyond any U ≥ 0."""
    X = factored.X[sample_rows(len(factored.X), sdp_job.MOST_POINTS)]  # enough to judge by, and XXᵀ stays small
    loss, gram = factored.losses[-1], X @ X.T
    gram /= np.abs(gram).max() or 1
    is_mostly_sign = 2 * (np.minimum(gram, 0) ** 2).sum() > loss * (gram**2).sum()
    return FORMS[factored.form].caveat.format(
        trace=phrases.number((factored.U**2).sum(), 4),
        k=factored.k,
        loss=phrases.number(loss),
        missed=phrases.share(loss) if loss >= 0.001 else "under 0.1%",
        negative=", mostly its negative entries, which no U ≥ 0 can give" if is_mostly_sign else "",
    )


def _rounding(means: Clustering, name: str, labels: dict[str, Ints], with_sites: bool = True) -> None:
    shown = renumbered(labels[name], means.labels)
    present, packed = np.unique(shown, return_inverse=True)
    sites = forms.means(means.X, packed) if with_sites and present[-1] < len(present) else None
    page.chart(scatter(means.X, shown, usual_view(), sites, height=135), f"rounding-{name}")
    page.caption(compared(means.X, shown, {other: found for other, found in labels.items() if other != name}))


def _how_to_sharpen(sdp: Relaxed, is_finished: bool) -> str:
    """Say what would make Z sharper or more blurred. Separation is named only where its slider would help."""
    source = session.spec().source
    grouped = source.data in SHAPES and SHAPES[source.data].k is None and source.recipe.groups > 1
    least, most = options_of(GeneratorOptions)["separation"].bounds
    cuts_are_on = session.workspace().view_options.cuts
    if sdp.tight:
        if sdp.cuts:
            return "The cuts have closed its gap."
        can_blur = grouped and source.recipe.separation > least
        if cuts_are_on:
            blur = " Turn them off and lower Separation to see it blur." if can_blur else ""
            return f"Here it is tight by itself, so no cuts were needed.{blur}"
        return "Lower Separation in the sidebar to see it blur." if can_blur else ""
    if sdp.progress < 1:
        return "It was stopped early, so this Z is not yet its solution. Keep going to see where it ends."
    if not is_finished:
        return "The cuts were stopped before the first was added. Keep going to see it sharpen."
    if cuts_are_on:
        return "The cuts leave a gap; the proof on the Cluster page has further means to close it."
    if not grouped:
        return "Add the cuts to see it sharpen, or generate blobs, which snap to exact blocks when far enough apart."
    if sdp.clustering.k != source.recipe.groups:
        return f"Add the cuts to see it sharpen, or set k to the number of groups, {source.recipe.groups}."
    if source.recipe.separation < most:
        return "Add the cuts, or raise Separation in the sidebar: far enough apart, round groups snap to exact blocks."
    return "Add the cuts to see it sharpen."


def _stop(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        job.stop()


def _go_on(jobs: list[Job[Any]]) -> None:
    for job in jobs:
        job.keep_going(sdp_job.SECONDS)
