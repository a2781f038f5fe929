"""The SDP and NMF page, by connection: the SDP's Z, the neighbour graph's matrix, and its eigenvectors."""

import numpy as np
import streamlit as st

from explorer_core import phrases
from explorer_core.data.inliers import inliers_of
from explorer_core.figures import heatmaps
from explorer_core.figures.scatter import graph_figure, scatter
from explorer_core.lessons.block_matrices import GraphMatrices, graph_matrices
from explorer_core.lessons.teaching_sample import scaling_notes
from explorer_core.relaxations.sdp.peng_wei import Relaxed
from explorer_core.ui import current, session
from explorer_core.ui.sdp_nmf import sdp_job
from explorer_core.ui.widgets import live, page

_SIDE = 285  # pixels, as in the comparison
_PICTURE = 150


def applies() -> bool:
    return not session.dataset().metric.keeps_columns and session.spec().k > 1


def show() -> None:
    result = current.clustering()
    key = current.key_of(result)
    story = live.result(
        "graph story", key, lambda: graph_matrices(inliers_of(result), sdp_job.MOST_POINTS), "Linking the neighbours"
    )
    blocks = phrases.count(result.k, "block")
    page.headline(f"With a graph's matrix in place of XXᵀ, {phrases.share(story.within)} of it lies in {blocks}.")
    left_out = (
        "" if result.problem.uses_only("outliers") else "Each distinct row counts once here, with no limits on size."
    )
    left_out += " The rows set aside are not shown." * bool(len(result.outlier_rows))
    back = "For NMF and the cuts, choose straight-line distance."
    page.caption(" ".join(filter(None, [*story.notes, *scaling_notes(session.dataset()), left_out, back])))
    first, second, third = st.columns(3)
    with second:
        _graph(story)
    with third:
        _eigenvectors(story)
    with first:
        film = sdp_job.SdpPlayback(story.straight, cuts=False)
        sdp_job.play(film, lambda: _straight(story, film.frame))
        live.stop_or_continue(film.plain, "sdp", sdp_job.SECONDS)


def _straight(story: GraphMatrices, sdp: Relaxed) -> None:
    labels = story.by_shape.labels[story.order]
    st.markdown("**From XXᵀ: the SDP's Z**" if sdp.progress == 1 else "**From XXᵀ: the SDP's Z so far**")
    page.chart(heatmaps.blocks(sdp.factor[story.order], labels, None, _SIDE), "heatmap-sdp")
    page.chart(scatter(story.straight.X, story.straight.labels, current.view(), height=_PICTURE), "points-straight")
    blurs = "Z blurs across them and " if sdp.progress == 1 and not sdp.tight else ""
    page.text(
        "Rows and columns are points, in one order in all three. XXᵀ knows only straight lines, so where groups curve, "
        f"{blurs}k-means cuts through them."
    )


def _graph(story: GraphMatrices) -> None:
    labels = story.by_shape.labels[story.order]
    st.markdown("**The graph's matrix A**")
    page.chart(heatmaps.square(story.A[np.ix_(story.order, story.order)], labels, _SIDE), "heatmap-graph")
    page.chart(graph_figure(story.straight.X, story.A, current.view(), _PICTURE), "points-links")
    page.text(
        f"Each point is linked to about {phrases.count(story.neighbours, 'near neighbour')}. A holds the links' "
        "weights, and 0 for all other pairs. A chain of links can follow any curve."
    )


def _eigenvectors(story: GraphMatrices) -> None:
    labels = story.by_shape.labels
    k = story.U.shape[1]
    st.markdown(f"**From A: UUᵀ, of rank {k}**")
    page.chart(heatmaps.blocks(story.U[story.order], labels[story.order], 1.2, _SIDE), "heatmap-eigenvectors")
    page.chart(scatter(story.straight.X, labels, current.view(), height=_PICTURE), "points-shape")
    page.text(
        f"U holds A's first {k} eigenvectors, with each row scaled to length 1. Points that hang together get "
        "almost the same row, so UUᵀ falls into blocks. Clustering by connection is k-means on the rows of U."
    )
