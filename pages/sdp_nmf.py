"""What do the two relaxations see in my data?"""

import streamlit as st

from explorer_core.lessons.excerpt import scaling_notes
from explorer_core.ui import session
from explorer_core.ui.sdp_nmf import by_shape, comparison, relaxed
from explorer_core.ui.widgets import lesson, page

CUTS = (
    "A cut is an inequality that every partition obeys and a blurred Z breaks: if i is with j and with h, then j is "
    "with h. Each one can only raise the bound."
)

if by_shape.applies():
    lesson.style()
    by_shape.show()
    st.stop()

excerpt = relaxed.excerpt()
means = excerpt.result
nmf = comparison.nmf_job(means, session.widget_value("nmf_form", "gram"))
film = relaxed.Film(means, session.workspace().looks.cuts)


def set_cuts(on: bool) -> None:
    session.change(cuts=on)


def picture() -> None:
    frame = film.frame
    with st.container(key="sdp_sentence"):
        page.headline(relaxed.sentence(frame, film.playing))
    with st.container(key="sdp_controls", horizontal=True, vertical_alignment="center"):
        cuts = session.workspace().looks.cuts
        page.control(st.toggle, "Add the cuts", key="cuts", value=cuts, on_change=set_cuts, help=CUTS)
        comparison.progress(film, nmf)
        st.space("stretch")
        form = lesson.switch("NMF", comparison.FORMS, "nmf_form", format_func=lambda key: comparison.FORMS[key].name)
    if nmf.latest and form != nmf.latest.form:
        st.rerun()  # a control inside a fragment reruns only that
    comparison.side_by_side(means, frame, nmf)


lesson.style()
lesson.say_what_is_left_out()
if not lesson.is_means():
    page.notice("The SDP and NMF both relax k-means, so this page shows k-means.")
if notes := (*excerpt.notes, *scaling_notes(session.dataset())):
    page.caption(" ".join(notes))
if relaxed.play(film, picture, beside=[nmf]) and nmf.latest:
    comparison.explanations(means, film, nmf.latest, nmf.finished)
    details = st.expander("Z's spectrum, NMF's loss, and each one's U", key="inside", on_change="rerun")
    if details.open:
        with details:
            comparison.inside(means, film.frame, nmf.latest)
