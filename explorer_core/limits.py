"""The sizes past which input is refused."""

MAX_BYTES = 1_000 * 2**20  # of a file, and of what it unpacks to; .streamlit/config.toml repeats it for uploads
MAX_ROWS = 5_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 100_000_000
MAX_K = 1_000
MAX_K_IN_APP = 100
MAX_MAGNITUDE = 1e100  # sums of squares of larger numbers would overflow
MAX_TITLE = 120  # characters in the title of a report or of slides: three lines of the first slide
MAX_NOTES = 4_000  # and in the notes below it
MAX_TEMPLATE_BYTES = 100 * 2**20  # of a PowerPoint template, unpacked
