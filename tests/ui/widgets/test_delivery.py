"""A change whose run is overtaken by another click."""

import pytest
from streamlit.runtime.scriptrunner import StopException

from explorer_core.ui.widgets.delivery import Delivery


@pytest.mark.parametrize(("interruption", "calls"), [(StopException, 2), (ZeroDivisionError, 1)])
def test_an_overtaken_change_is_tried_again_and_a_faulty_one_is_not(interruption, calls):
    delivery, made = Delivery(), []

    def act():
        made.append(1)
        raise interruption

    with pytest.raises(interruption):
        delivery.take(7, act)
    delivery.take(7, lambda: made.append(1))
    delivery.take(7, act)
    assert len(made) == calls
