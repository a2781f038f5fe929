import numpy as np

from explorer_core.analysis.describe.row_moves import Moves
from explorer_core.figures.flow_chart import flow_chart


def moves(before, after, shape):
    return Moves(np.array(before), np.array(after), shape)


def test_other_numbers_for_the_same_groups_are_no_move():
    found = moves([0, 0, 1, 2], [2, 2, 0, 1], (3, 3))
    assert found.sentence.startswith("No row changed cluster")
    assert not len(found.changed)


def test_the_smaller_part_of_a_split_or_a_merger_has_moved():
    two, three = [0, 0, 0, 1, 1], [2, 2, 0, 1, 1]
    assert moves(two, three, (2, 3)).changed.tolist() == moves(three, two, (3, 2)).changed.tolist() == [2]


def test_rows_that_one_run_left_out_are_listed_but_have_not_moved():
    found = moves([-1, 0, 0, 0, 1, 1, 1, -1], [0, 0, 0, 1, 1, 1, -1, -1], (3, 2))
    assert found.changed.tolist() == [3, 0, 6]
    assert found.sentence == (
        "1 of 5 rows (20%) changed cluster. 1 more row was left out before. 1 more row is left out now."
    )
    bands = [trace.text for trace in flow_chart(found, "ABC", "DE", "Then").data if " from " in trace.text]
    assert "1 from 2 · B to Left out" in bands
    assert sum(int(band.split()[0]) for band in bands) == 7


def test_runs_with_no_row_in_common_say_so():
    assert moves([0, -1], [-1, 0], (1, 1)).sentence == "No row was clustered in both runs."
