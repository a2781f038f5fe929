"""Exactly-once delivery of a widget's changes to the code that acts on them.

Streamlit calls a widget's callback only in the first run that brings the new value, which may be a poll's. If the next
run overtakes it, the callback is cut short and never called again. So a widget also looks, as it is drawn, for what
is still owed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st


@dataclass
class Delivery:
    """One widget's record of delivery: `taken` is its last value that has been acted on."""

    taken: Any = None

    def take(self, value: Any, act: Callable[[], None]) -> None:
        """Act on a value that is new."""
        if value == self.taken:
            return
        try:
            act()
        except Exception:  # a fault must not come back at every run; being overtaken is no Exception
            self.taken = value
            raise
        self.taken = value

    def catch_up(self, value: Any, act: Callable[[], None]) -> None:
        """Act on a new value whose callback was cut short, and rerun. Call it in the run that draws the widget."""
        if value != self.taken:
            self.take(value, act)
            st.rerun()
