"""Why is k-means a matrix problem?"""

import streamlit as st

from explorer_core.phrases import count
from explorer_core.ui.low_rank import constraints, forms, partition
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.lesson import say_what_is_left_out, style, switch

STEPS = {
    "(1) Sites": forms.sites,
    "(2) Means": forms.means,
    "(3) Pairs": forms.pairs,
    "(4) Z": forms.blocks,
    "(5) U": forms.low_rank,
    "(6) XXᵀ": forms.gram,
    "Sites again": forms.back_to_sites,
    "Constraints": constraints.constraints,
    "Relaxations": constraints.relaxations,
}

style()
with st.container(horizontal=True, horizontal_alignment="distribute"):
    step = STEPS[switch("Step", STEPS, "low_rank_step")]
    own_data = switch("Points", ("Three points", "Your data"), "low_rank_points") == "Your data"
if own_data:
    say_what_is_left_out()
now = partition.partition(own_data)
shown = step(now)

page.headline(shown.sentence)
partition.show(now, shown.matrices, shown.chips, **(shown.other or {}))
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="center", gap="medium"):
    if step is constraints.constraints:
        constraints.switches()
    else:
        st.latex(shown.formula)
    if now.moved:
        st.button(f"Put {count(now.moved, 'point')} back", icon=":material/undo:", on_click=partition.put_back)
aside = "" if step in (constraints.constraints, constraints.relaxations) else forms.disagreement(now)
if remark := f"{aside} {shown.remark}".strip():
    page.text(remark)
if step is constraints.relaxations:
    st.page_link("pages/sdp_nmf.py", label="See both at work on your data", icon=":material/arrow_forward:")
if now.points.notes:
    page.caption(" ".join(now.points.notes))
