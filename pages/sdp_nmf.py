"""What do the two relaxations see in my data?"""

import streamlit as st

from explorer_core.lessons.teaching_sample import scaling_notes
from explorer_core.ui import session
from explorer_core.ui.sdp_nmf import relaxation_panels, sdp_job, spectral_panels
from explorer_core.ui.widgets import lesson, page

CUTS = (
    "A cut is an inequality that every partition obeys and a blurred Z breaks: if i is with j and with h, then j is "
    "with h. Each one can only raise the bound."
)

if spectral_panels.applies():
    lesson.style()
    spectral_panels.show()
    st.stop()

excerpt = sdp_job.excerpt()
means = excerpt.result
nmf = relaxation_panels.nmf_job(means, session.widget_value("nmf_form", "gram"))
film = sdp_job.SdpPlayback(means, session.workspace().view_options.cuts)


def picture() -> None:
    frame = film.frame
    with st.container(key="sdp_sentence"):
        page.headline(sdp_job.sentence(frame, film.playing))
    with st.container(key="sdp_controls", horizontal=True, vertical_alignment="center"):
        cuts = session.workspace().view_options.cuts
        page.setting(st.toggle, "cuts", "Add the cuts", value=cuts, help=CUTS)
        relaxation_panels.progress(film, nmf)
        st.space("stretch")
        form = lesson.switch(
            "NMF", relaxation_panels.FORMS, "nmf_form", format_func=lambda key: relaxation_panels.FORMS[key].name
        )
    if nmf.latest and form != nmf.latest.form:
        st.rerun()  # a control inside a fragment reruns only that
    relaxation_panels.side_by_side(means, frame, nmf)


lesson.style()
lesson.say_what_is_left_out()
if not lesson.is_means():
    page.notice("The SDP and NMF both relax k-means, so this page shows k-means.")
if notes := (*excerpt.notes, *scaling_notes(session.dataset())):
    page.caption(" ".join(notes))
if sdp_job.play(film, picture, beside=[nmf]) and nmf.latest:
    relaxation_panels.explanations(means, film, nmf.latest, nmf.finished)
    details = page.fold("Z's spectrum, NMF's loss, and each one's U", "inside")
    if details.open:
        with details:
            relaxation_panels.inside(means, film.frame, nmf.latest)
