"""Why is k-means a matrix problem?"""

import streamlit as st

from explorer_core.phrases import count
from explorer_core.ui.low_rank import constraint_steps, form_steps, partition
from explorer_core.ui.widgets import page
from explorer_core.ui.widgets.lesson import say_what_is_left_out, style, switch

STEPS = {
    "(1) Sites": form_steps.sites,
    "(2) Means": form_steps.means,
    "(3) Pairs": form_steps.pairs,
    "(4) Z": form_steps.blocks,
    "(5) U": form_steps.low_rank,
    "(6) XXᵀ": form_steps.gram,
    "Sites again": form_steps.back_to_sites,
    "Constraints": constraint_steps.constraints,
    "Relaxations": constraint_steps.relaxations,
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
    if step is constraint_steps.constraints:
        constraint_steps.switches()
    else:
        st.latex(shown.formula)
    if now.moved:
        st.button(f"Put {count(now.moved, 'point')} back", icon=":material/undo:", on_click=partition.put_back)
aside = "" if step in (constraint_steps.constraints, constraint_steps.relaxations) else form_steps.disagreement(now)
if remark := f"{aside} {shown.remark}".strip():
    page.text(remark)
if step is constraint_steps.relaxations:
    st.page_link("pages/sdp_nmf.py", label="See both at work on your data", icon=":material/arrow_forward:")
if now.points.notes:
    page.caption(" ".join(now.points.notes))
