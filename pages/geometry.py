"""Which site is nearest, and how does clustering relate to PCA and regression?"""

from explorer_core.ui.geometry_lessons import LESSONS
from explorer_core.ui.widgets.lesson import say_what_is_left_out, style, switch

style()
say_what_is_left_out()
LESSONS[switch("Lesson", LESSONS, "geometry_lesson")]()
