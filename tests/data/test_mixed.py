"""Tables of numbers, categories and answers in words."""

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.data.answer_order import suggested_order
from explorer_core.data.column_selection import OnlyWords
from explorer_core.data.prepare import prepare
from explorer_core.data.samples import SAMPLES
from explorer_core.readers.table import Table
from explorer_core.spec import Preparation
from tests.data.files import prepared, said
from tests.support import shared

WORDS = "q1,q2\nAgree,Often\nAgree,Never\nDisagree,Never\nDisagree,Often\nAgree,Often\n"


def balanced(columns, **choices):
    return prepare(Table.from_frame(columns, "t"), Preparation(tuple(columns), "balanced", **choices))


def variances(data):
    return {name: share * data.X.var(axis=0).sum() for name, share in data.shares.items()}


@pytest.mark.parametrize(
    "order",
    [
        "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Agree|Strongly agree",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Very unlikely|Unlikely|Likely|Extremely likely",
        "Not at all important|Not very important|Slightly important|Important|Very important",
        "No, not rude at all|Yes, somewhat rude|Yes, very rude",
        "No|Maybe|Yes",
        "NEVER|RARELY|SOMETIMES|OFTEN|ALWAYS",
        "nie|selten|manchmal|oft|immer",
        "Never|Less than once a month|Once a month|A few times a month|Weekly|Every day",
        "Very poor|Poor|Fair|Good|Very good|Excellent",
        "Low|Medium|High|Very high",
        "S|M|L|XL",
        "1 - Poor|2|3|9|10 - Excellent",
        "Under 18|18-29|30-44|> 60",
        "Less than $10k|$10,000 - $49,999|$50k or more",
        "High school degree|Bachelor's degree|Master's degree|PhD",
    ],
)
def test_ordered_answers_get_their_order(order):
    answers = order.split("|")
    assert suggested_order(sorted([*answers, "Don't know"])) == tuple(answers)


@pytest.mark.parametrize(
    "levels", ["Yes|No", "M|F", "Red|Green|Blue", "Store 1|Store 2", "Single|Married|Not married", "Low Wood|Leeds"]
)
def test_other_words_get_none(levels):
    assert suggested_order(levels.split("|")) == ()


def test_a_table_of_words_is_offered_and_then_clustered():
    with pytest.raises(OnlyWords, match="no numeric column, but 2 columns hold answers"):
        prepared(WORDS)
    data = prepared(WORDS, answers=True, scale="auto")
    assert (data.scale, data.values.tolist()) == ("balanced", [[2, 2], [2, 1], [1, 1], [1, 2], [2, 2]])
    assert "in the order “Never” and “Often”: “q2”" in said(data)
    assert prepared(WORDS, scale="balanced").values.tolist() == data.values.tolist()


def test_the_users_order_wins_and_named_text_stays_a_category_with_the_released_scalings():
    assert prepared(WORDS, columns=(), orders=(("q2", ("Often", "Never")),)).X[:, 0].tolist() == [1, 2, 2, 1, 1]
    assert prepared(WORDS, columns=("q2",)).names == ("q2 = Never", "q2 = Often")


def test_a_scale_with_words_at_its_ends_keeps_its_ends():
    data = prepared("q\n" + "1 - Poor\n2\n3\n4\n5 - Excellent\n" * 3, answers=True)
    assert data.values[:, 0].tolist() == [1, 2, 3, 4, 5] * 3


def test_the_flying_survey():
    data = load(shared("user-files/flying-etiquette.csv"), answers=True)
    forms = [variable.form for variable in data.variables]
    assert (len(data.rows), forms.count("ordered"), forms.count("yes/no"), forms.count("category")) == (687, 16, 5, 5)
    assert cluster(data.X, 4).sizes.min() > 50


def test_no_column_gets_more_than_one_share():
    rng = np.random.default_rng(0)
    n = 600
    columns = {"pay": rng.lognormal(10, 1, n), "age": rng.normal(40, 9, n), "even": np.arange(n) % 2}
    columns |= {f"{m} values": rng.choice(list("abcdefghijklmnopqrst")[:m], n) for m in (2, 3, 5, 20)}
    shares = variances(balanced(columns))
    assert max(shares.values()) <= 1 + 1e-9
    assert [shares[name] for name in ("pay", "age", "even", "3 values")] == pytest.approx([1] * 4)


@pytest.mark.parametrize("form", ["category", "flag", "amount", "amount with noise"])
def test_a_rare_value_never_becomes_a_cluster_as_it_does_when_standardised(form):
    rng = np.random.default_rng(0)
    n = 500
    rare = np.arange(n) < 12
    odd = {
        "category": np.where(rare, "c", rng.choice(["a", "b"], n)),
        "flag": rare.astype(int),
        "amount": rare * 900.0,
        "amount with noise": rare * 900 + rng.normal(size=n),
    }
    columns = {"x": rng.normal(size=n), "y": rng.normal(0, 50, n), "odd": odd[form]}

    def isolated(scale, k):
        labels = cluster(prepare(Table.from_frame(columns, "t"), Preparation(tuple(columns), scale)).X, k).labels
        return any(rare[labels == j].mean() > 0.5 for j in range(k))

    assert isolated("standard", 5)
    assert not any(isolated("balanced", k) for k in (3, 6, 12))


def test_pixels_stay_as_they_are_and_ratings_keep_their_proportions():
    digits = prepare(Table.from_frame(SAMPLES["digits"].load(), "digits"), Preparation(scale="balanced"))
    assert np.array_equal(digits.X, digits.values)
    ratings = {"split": [1, 5, 1, 5, 1, 5, 2, 4], "calm": [1, 5, 3, 3, 3, 3, 2, 4]}
    shares = variances(balanced(ratings | {"pay": np.arange(8) * 1e4}))
    assert shares == pytest.approx({"split": 1, "calm": np.var(ratings["calm"]) / np.var(ratings["split"]), "pay": 1})


def test_auto_is_balanced_only_where_scaling_is_needed():
    for spread, scale in ((100, "balanced"), (2, "none")):
        table = Table.from_frame({"a": [0, 1, 3], "b": [0, spread, 2 * spread]}, "t")
        assert prepare(table).scale == scale


def test_weights_multiply_shares_and_leave_the_units():
    data = prepared(
        "a,b,g\n1,10,p\n2,40,q\n4,20,p\n9,30,q",
        scale="balanced",
        categories=("g",),
        column_weights=(("a", 4), ("g", 0.5)),
    )
    assert variances(data) == pytest.approx({"a": 4, "b": 1, "g": 0.5})
    np.testing.assert_allclose(data.to_units(data.X), data.values, atol=1e-12)


def test_a_row_left_out_has_no_say_in_the_scaling_or_the_fills():
    choices = {"scale": "standard", "missing": "median", "categories": ("g",)}
    left = prepared("x,g\n1,p\n666666,r\n,q\n5,p\n6,q", leave_out=(1,), **choices)
    assert left.X.tolist() == prepared("x,g\n1,p\n,q\n5,p\n6,q", **choices).X.tolist()


def test_variables_say_what_was_clustered_and_in_which_form():
    frame = pd.DataFrame(
        {
            "id": range(101, 113),
            "pay": [np.nan, *np.arange(11) * 1.5],
            "bought": [0, 1] * 6,
            "member": ["Yes", "No", "No"] * 4,
            "shop": ["north", "south", "east"] * 4,
            "visits": ["Often", "Never", "Rarely"] * 4,
            "age": np.arange(12) ** 2,
        }
    )
    choices = {"describe_only": ("bought", "age"), "orders": (("visits", ()),), "missing": "median", "log": ("pay",)}
    data = prepared(frame.to_csv(index=False), **choices)
    assert [(v.name, v.form, v.clustered, v.levels, data.values_of(v)[1]) for v in data.variables] == [
        ("pay", "number", True, (), 0),
        ("bought", "yes/no", False, ("0", "1"), 1),
        ("member", "yes/no", False, ("No", "Yes"), 0),
        ("shop", "category", False, ("east", "north", "south"), 2),
        ("visits", "ordered", True, ("Never", "Rarely", "Often"), 0),
        ("age", "number", False, (), 1),
    ]
    assert np.isnan(data.values_of(data.variables[0])[0])


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"column_weights": {"x": 0}}, "weight must be"),
        ({"column_weights": {"x": "heavy"}}, "column_weights must be a number"),
        ({"column_weights": {"g": 2}}, "column that is in use"),
        ({"column_weights": [2]}, "as a dict"),
        ({"column_codes": {"x": "none"}}, "column_codes must be a number"),
        ({"describe_only": ["x"]}, "No column is chosen"),
        ({"describe_only": ["z"]}, "no column “z”"),
        ({"leave_out": [4]}, "table's 4 rows"),
        ({"leave_out": [0.5]}, "leave_out must be a whole number"),
        ({"leave_out": range(4)}, "Every row is left out"),
        ({"orders": {"g": []}}, "must name its values"),
        ({"orders": {"g": ["p", "p", "q"]}}, "each once"),
        ({"orders": {"g": ["p", "q"]}, "categories": ["g"]}, "not both"),
        ({"pivot": ["g"]}, "column of names and then"),
        ({"pivot": ["g", "x"]}, "rows 1 and 3 have the same “g”"),
        ({"pivot": ["x", "g"]}, "holds no numbers"),
    ],
)
def test_choices_that_cannot_be_taken_are_named(tmp_path, choices, cause):
    (tmp_path / "t.csv").write_text("x,g\n1,p\n2,q\n4,p\n8,q")
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "t.csv", **choices)
