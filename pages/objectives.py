"""How do means, median and center differ on these points?"""

from explorer_core.ui.objectives.lessons import LESSONS
from explorer_core.ui.widgets.lesson import style, switch

style()
LESSONS[switch("Lesson", LESSONS, "objectives_lesson")]()
