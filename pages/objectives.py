"""How do means, median and center differ on these points?"""

from explorer_core.ui.objective_lessons import LESSONS
from explorer_core.ui.widgets.lesson import say_what_is_left_out, style, switch

style()
say_what_is_left_out()
LESSONS[switch("Lesson", LESSONS, "objectives_lesson")]()
