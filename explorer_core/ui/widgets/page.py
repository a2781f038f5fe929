"""Text, chart and control elements for every page, which show users' text literally and never as Markdown."""

import html
import inspect
import json
import re
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import streamlit as st

from explorer_core.palette import colour, ink
from explorer_core.ui import session
from explorer_core.ui.widgets.delivery import Delivery

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    from streamlit.elements.lib.mutable_expander_container import ExpanderContainer

_ROW_HEIGHT = 28  # pixels
_HEADER_HEIGHT = 35
_MOST_UNSCROLLED = 15

# The functions below write escaped HTML, because Streamlit's own read Markdown, in which users' text could fetch
# an image or turn into a link.


def headline(sentence: str) -> None:
    """Write the one sentence above a page's picture."""
    st.html(f'<h1 class="headline">{html.escape(sentence)}</h1>')


def subhead(sentence: str) -> None:
    """Write a heading, or a finding, within a page."""
    st.html(f'<h2 class="subhead">{html.escape(sentence)}</h2>')


def text(sentence: str) -> None:
    """Write body text."""
    st.html(f'<p class="text">{html.escape(sentence)}</p>')


def caption(sentence: str) -> None:
    """Write small print."""
    st.html(f'<p class="caption">{html.escape(sentence)}</p>')


def notes(sentences: Iterable[str]) -> None:
    """Write a list in small print."""
    if items := "".join(f"<li>{html.escape(sentence)}</li>" for sentence in sentences):
        st.html(f'<ul class="caption">{items}</ul>')


def problem(sentence: object) -> None:
    """Write an alert that says why something could not be done."""
    st.html(f'<p class="notice problem" role="alert">{html.escape(str(sentence))}</p>')


def fault(error: Exception) -> bool:
    """Show an apology in place of an uncaught error. It is the handler for `st.App`, which logs the traceback."""
    sentence = "Something went wrong in the app. Your work is as you left it, and the server's log has the details."
    st.html(f'<p class="notice problem fault" role="alert">{sentence}</p>')
    st.button("Try again", key=f"fault-{secrets.token_hex(4)}")  # any click runs the page again
    return True


def notice(sentence: str) -> None:
    """Write a note that the user should see before reading on."""
    st.html(f'<p class="notice" role="status">{html.escape(sentence)}</p>')


def verdict(sentence: str, settled: bool, second: str = "", refuted: bool = False) -> None:
    """Write what the proofs say so far, in one or two lines."""
    tone = "refuted" if refuted else "settled" if settled else ""
    below = f' <span class="second">{html.escape(second)}</span>' if second else ""
    st.html(f'<p class="verdict {tone}" role="status">{html.escape(sentence)}{below}</p>')


def figures(lines: Sequence[tuple[str, str]], clusters: bool = False, scrolls: bool = False) -> None:
    """List names on the left and numbers on the right. With `clusters`, each line opens with its cluster's disc.

    A list that `scrolls` can take the keyboard's focus.
    """
    discs = [f'<i style="background: {colour(j)}; color: {ink(j)}">{j + 1}</i>' for j in range(len(lines))]
    items = (
        f"<li>{disc if clusters else ''}<span>{html.escape(name)}</span> <b>{html.escape(number)}</b></li>"
        for disc, (name, number) in zip(discs, lines, strict=True)
    )
    stop = ' tabindex="0"' if scrolls else ""
    st.html(f'<ul class="figures"{stop}>{"".join(items)}</ul>')


def table(lines: "pd.DataFrame", key: str, words: int = 1, most: int = _MOST_UNSCROLLED) -> None:
    """Show a table of written figures, right-aligned after its first `words` columns. Past `most` it scrolls."""
    figures = {name: st.column_config.TextColumn(alignment="right") for name in lines.columns[words:]}
    height = _HEADER_HEIGHT + _ROW_HEIGHT * min(len(lines), most)
    st.dataframe(lines, hide_index=True, height=height, row_height=_ROW_HEIGHT, column_config=figures, key=key)


def literal(name: object) -> str:
    """Return users' text as a code span, for labels and options that Streamlit reads as Markdown."""
    flat = " ".join(str(name).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}"


def label(words: str) -> str:
    """Return users' words for a label that Streamlit reads as Markdown: as they are if they are only letters."""
    return words if words.replace(" ", "").isalpha() else literal(words)


def chart(figure: "go.Figure", key: str, title: str = "", names: Sequence[str] = (), **options: Any) -> Any:
    """Draw a Plotly figure. Its saved picture gets the `title`, else the headline, and a legend of the `names`."""
    # For web/camera.js. Quoted, as Streamlit's theme rewrites whatever looks like one of its colours.
    figure.layout.meta = quote(json.dumps({"title": title, "names": list(names)}))
    config = {"modeBarButtons": [["toImage"]], "displaylogo": False, "scrollZoom": False}
    return st.plotly_chart(figure, key=key, config=config, **options)


def fold(title: str, key: str, opened: bool = False) -> "ExpanderContainer":
    """Draw an expander that stays as the user left it, also after a visit to another page or a change of title.

    Until the user has touched it, it is `opened` or not. Its `open` says whether its content can be seen.
    """
    left, drawn = session.scratch().setdefault("folds as left", {}), session.scratch().setdefault("folds as drawn", {})
    wanted = left.get(key, opened)
    # Other arguments make another widget, so they change only if the browser's one is gone or will not do.
    if key not in drawn or drawn[key][0] != title or session.widget_value(key) != wanted:
        drawn[key] = title, wanted
    return st.expander(*drawn[key], key=key, on_change=lambda: left.update({key: session.widget_value(key)}))


def control(
    widget: Callable[..., Any], *args: Any, key: str, value: Any, on_change: Callable[[Any], None], **options: Any
) -> None:
    """Draw a widget that shows `value` and reports a new one, so that the value can live outside the widget.

    When the value changes elsewhere, a fresh widget takes this one's place, with the key `key@1`, `key@2`, and so on.
    Writing to the old one would not do: until the browser has heard, each of its polls sends the old value back, and
    Streamlit takes that for a click.

    Of a choice among options, the browser holds only the label, and Streamlit reports a label that it no longer knows
    as if it were a value. So a change of label also brings a fresh widget, and only options reach `on_change`.
    With the option `clearable=True`, a number can be deleted, which reports None.
    """
    takes = inspect.signature(widget).parameters
    labels = _labels(args[1], options.get("format_func", str)) if "options" in takes else None
    if labels is not None:
        options["format_func"] = lambda option: labels.get(option, str(option))

    def labelled(chosen: Any) -> list[str | None]:
        """Return the labels of the chosen value or values, with None for any that is not an option."""
        return [] if labels is None else [labels.get(one) for one in (chosen if isinstance(chosen, list) else [chosen])]

    controls = session.scratch().setdefault("controls", {})
    shown = controls.setdefault(key, _Shown(value, labelled(value)))
    if (shown.value, shown.labels) != (value, labelled(value)):
        shown = controls[key] = _Shown(value, labelled(value), shown.number + 1)
    live = f"{key}@{shown.number}" if shown.number else key

    def act(new: Any) -> None:
        # After an interrupted run, Streamlit also reports values that the browser only repeats.
        if new != shown.value:
            if None not in labelled(new):
                on_change(new)
            shown.value, shown.labels = new, labelled(new)

    def changed() -> None:
        if shown.delivery:
            new = session.widget_value(live)
            shown.delivery.take(new, partial(act, new))

    if options.pop("clearable", False):  # a widget with a default goes back to it when it is emptied
        session.prefill_widget(live, value)
        options["value"] = None
    elif "index" in takes:
        options["index"] = list(args[1]).index(value)
    else:
        options["default" if "default" in takes else "value"] = value
    held = widget(*args, key=live, on_change=changed, **options)
    shown.delivery = shown.delivery or Delivery(held)
    shown.delivery.catch_up(held, partial(act, held))


def setting(widget: Callable[..., Any], field: str, *args: Any, key: str = "", **options: Any) -> None:
    """Draw a `control` that changes this field of the work. Its `key` is the field's name, unless one is given."""

    def change(new: Any) -> None:
        session.change(**{field: tuple(new) if isinstance(new, list) else new})

    control(widget, *args, key=key or field, on_change=change, **options)


def download(label: str, content: Callable[[], str | bytes] | bytes, name: str, **options: Any) -> None:
    """Draw a button that saves a file. A function builds it at the click, in a thread that must not touch Streamlit."""
    st.download_button(label, content, name, icon=":material/download:", on_click="ignore", **options)


def _labels(options: Iterable[Any], label_of: Callable[[Any], Any]) -> dict[Any, str]:
    """Give each option a label of its own, since the label is all that comes back from the browser."""
    labels = {}
    uses: Counter[str] = Counter()
    for option in options:
        label = str(label_of(option))
        uses[label] += 1
        while uses[label] > 1:
            label = f"{label} ({uses[label]})"
            uses[label] += 1
        labels[option] = label
    return labels


@dataclass
class _Shown:
    """The value that the browser holds for one widget, and its `labels` if it is a choice among options."""

    value: Any
    labels: list[str | None]
    number: int = 0
    delivery: Delivery | None = None
