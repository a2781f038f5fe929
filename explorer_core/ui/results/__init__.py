"""The parts of the Choose k and Results pages."""

from explorer_core.ui.widgets.canvas import WEB

STYLES = WEB / "analysis" / "pages.css"
