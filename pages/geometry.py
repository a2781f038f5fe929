"""Which site is nearest, and how does clustering relate to PCA and regression?"""

from explorer_core.ui.geometry.lessons import LESSONS
from explorer_core.ui.widgets.lesson import style, switch

style()
LESSONS[switch("Lesson", LESSONS, "geometry_lesson")]()
