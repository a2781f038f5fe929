"""A card for each cluster: its name, what sets it apart, and its typical rows."""

import html
from collections.abc import Sequence
from functools import partial

import streamlit as st

from explorer_core import phrases
from explorer_core.analysis.describe.key_words import text_column
from explorer_core.analysis.describe.name_suggestions import LONGEST
from explorer_core.analysis.describe.topic_halves import split_topic
from explorer_core.arrays import Ints
from explorer_core.palette import colour, ink
from explorer_core.problem.clustering import Clustering
from explorer_core.ui import current, session
from explorer_core.ui.results import described
from explorer_core.ui.widgets import page

_LONGEST_ROW_NAME = 40
_LONGEST_TEXT = 160
_MOST_OTHERS = 2  # traits in columns that were not clustered


def cards(result: Clustering) -> None:
    if any(described.description(result).quotations) and _can_split(result):
        page.caption("Split a topic if its two texts are about different things. The − under Clusters undoes that.")
    with st.container(key="cards"):
        for j in range(result.k):
            _card(result, j)


def offer_names(result: Clustering) -> None:
    """One click names every cluster that has no name yet. A depot has that of its place."""
    names, suggested = current.names(result), described.description(result).suggested_names
    taken = [
        new if name == usual else name
        for name, usual, new in zip(names, current.unnamed(result), suggested, strict=True)
    ]
    if taken != names and result.k > 1 and not current.display().names_sites:
        take = partial(current.set_names, result, taken)
        st.button("Use the suggested names", icon=":material/label:", key="use-names", on_click=take)


def badge(j: int) -> None:
    st.html(f'<span class="badge" style="background:{colour(j)}; color:{ink(j)}">{j + 1}</span>', width=28)


def points(lines: Sequence[str], kind: str, small: str = "") -> None:
    """A list of literal lines, of this CSS class, with a last one in small print."""
    items = [f"<li>{html.escape(line)}</li>" for line in lines]
    items += [f'<li class="caption">{html.escape(small)}</li>'] if small else []
    if items:
        st.html(f'<ul class="text {kind}">{"".join(items)}</ul>')


def _card(result: Clustering, j: int) -> None:
    description = described.description(result)
    profiles, name = description.profiles, current.names(result)[j]
    with st.container(border=True, gap="xsmall", key=f"card-{j + 1}"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            badge(j)
            page.control(
                st.text_input,
                f"Name of cluster {j + 1}",
                key=f"name-{j + 1}",
                value=name,
                on_change=partial(_rename, result, j),
                label_visibility="collapsed",
                max_chars=LONGEST,
                icon=":material/edit:",
            )
        suggested = name if current.display().names_sites else description.suggested_names[j]
        if suggested != name == current.unnamed(result)[j] and result.k > 1:
            page.caption(f"Suggested name: {phrases.label(suggested)}")
        page.subhead(profiles.size(j))
        traits = [text[0].upper() + text[1:] for text in profiles.trait_texts(j)]
        data = session.dataset()
        # A map says more than "high latitude" would, and texts more than single numbers of their embeddings.
        if data.kind.clusters_columns and not (data.metric.ignores_length and _text_column()):
            points(traits or [profiles.sentence(j)], "traits")
        if description.key_phrases and (own := description.key_phrases[j]):
            page.text(f"Key phrases: {', '.join(f'{each.text} ({phrases.share(each.share)})' for each in own)}.")
        if others := profiles.trait_texts(j, clustered=False)[:_MOST_OTHERS]:
            page.text(f"Not clustered on: {'; '.join(others)}.")
        _examples(result, j)
        if description.quotations[j] and _can_split(result):
            split = partial(_split, result, j)
            st.button("Split in two", f"split-{j + 1}", on_click=split, icon=":material/call_split:", type="tertiary")


def _can_split(result: Clustering) -> bool:
    """Whether one more site can simply be added: none is pinned, limited in size, or priced."""
    is_plain = result.problem.uses_only("sample_weight", "outliers") and session.dataset().metric.keeps_columns
    return is_plain and result.k < session.most_clusters()


def _split(result: Clustering, j: int) -> None:
    finer = split_topic(result, j)
    session.change(k=finer.k)
    current.adopt(finer)


def _examples(result: Clustering, j: int) -> None:
    data, examples = session.dataset(), described.description(result).examples
    typical, doubtful = examples.typical[j], examples.doubtful[j]
    if column := _text_column():
        texts = described.description(result).typical_texts(column, j)
        points([phrases.quoted(text, _LONGEST_TEXT) for text in texts], "typical")
    elif len(typical):
        page.caption(f"Most typical: {'; '.join(_row_names(typical))}")
    if len(doubtful) and not data.preparation.text:  # cut to the length of a name, texts say little
        rows = zip(_row_names(doubtful), examples.rivals[doubtful], strict=True)
        page.caption(f"Most doubtful: {'; '.join(f'{row} (next to {rival + 1})' for row, rival in rows)}")


def _text_column() -> str | None:
    data = session.dataset()
    return data.preparation.text or session.remember("text column", data.key, lambda: text_column(data.table))


def _row_names(positions: Ints) -> list[str]:
    return [phrases.label(name, _LONGEST_ROW_NAME) for name in session.dataset().row_names(positions)]


def _rename(result: Clustering, j: int, name: str) -> None:
    names = current.names(result)
    current.set_names(result, [*names[:j], name, *names[j + 1 :]])
