"""Rules for rows: `where`, from Python, the command line and the Data page."""

import json

import pytest

from explorer_core import InputError, load, solve
from explorer_core.cli import main
from explorer_core.workspace.carry_over import with_rules
from tests.apps import checked, control, open_app, words

TABLE = """name,spend,BMI >= 30,Home region,joined,share,q1,weight,email,x
Ann,"1,200",1,North,31/01/2023,12.3%,Agree,60 kg,a@x.org,1
Bob,950,0,South,01/02/2024,50%,Disagree,72 kg,,2
Cy,"15,000",1,north,29/02/2024,7%,Strongly agree,81 kg,c@x.org,4
Di,,0,East|West,01/03/2024,99%,Neutral,55 kg,,8
Ed,-999,0,,15/06/2025,30%,Agree,90 kg,e@x.org,9
Flo,40.5,1,South,,1%,Strongly disagree,66 kg,f@x.org,12
"""
LOG = "customer,date,amount,status\n" + "".join(
    f"c{i % 12},2024-{i % 11 + 1:02}-10,{10 + i},{'void' if i % 12 == 0 or i % 5 == 0 else 'paid'}\n" for i in range(96)
)


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "people.csv").write_text(TABLE)
    return path


@pytest.mark.parametrize(
    ("rule", "kept"),
    [
        ("spend>=1,200", [0, 2]),
        ("spend > $1,200.00", [2]),
        ("spend<1.2k", [1, 5]),  # neither the empty cell nor the code for "missing"
        ("spend = 950|40.5", [1, 5]),
        ("spend≠950", [0, 2, 3, 4, 5]),
        ("spend!=", [0, 1, 2, 4, 5]),
        ("BMI >= 30=1", [0, 2, 5]),
        ('"BMI >= 30" < 1', [1, 3, 4]),
        ("home region == 'NORTH'", [0, 2]),
        ("Home region=South|", [1, 4, 5]),
        ("Home region=East|West", [3]),
        ("Home region<>South", [0, 2, 3, 4]),
        ("joined=2024", [1, 2, 3]),
        ("joined<=2024-02", [0, 1, 2]),
        ("joined>2024-02", [3, 4]),
        ("joined>=01/03/2024", [3, 4]),  # day first, as the column is
        ("joined<1 Feb 2024", [0]),
        ("share=12.3%", [0]),
        ("share>0.3", [1, 3]),
        ("q1>=Agree", [0, 2, 4]),
        ("weight>72 kg", [2, 4]),
        ("email=", [1, 3]),
        (["x>1", "x<9"], [1, 2, 3]),
    ],
)
def test_a_rule_keeps_the_rows_that_meet_it(table, rule, kept):
    assert load(table, ["x"], where=rule).rows.tolist() == kept


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("spend", "needs a column, one of"),
        ("spent>3", "Did you mean “spend”"),
        ("__import__('os').getcwd()>0", "names no column"),
        ("spend>x", "“x” is not one"),
        ("spend>1 and x<3", "rule of its own"),
        ("spend>", "needs a value"),
        ("spend>1e9", "No row meets “spend>1e9”"),
        (["x<2", "x>2"], "No row meets all of"),
        ("Home region!=Nort", "Did you mean “North”"),
        ("Home region=North,South", "between several values"),
        ("Home region>North", "Compare it with = or !="),
        ("joined>soon", "not a date"),
        ("joined>0000", "not a date"),
        ("share>50", "write 50%"),
        ("weight>150 lb", "not written in “lb”"),
        (["x>0"] * 101, "at most 100"),
        (3, "must be a text"),
    ],
)
def test_a_bad_rule_is_named(table, rule, message):
    with pytest.raises(InputError, match=message):
        load(table, ["x"], where=rule)


def test_a_number_takes_the_decimal_mark_of_its_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("x;y\n0,5;1\n1,25;5\n1500,5;3\n")
    assert load(path, ["x"], where="x>1,200").rows.tolist() == [1, 2]
    with pytest.raises(InputError, match="two ways"):
        load(path, ["x"], where="x>1.200")


def test_fit_counts_the_rows_and_a_project_keeps_the_rules(table, tmp_path, capsys):
    project = tmp_path / "a.cluster"
    rules = ["--where", "x>1", "--where", "email!="]
    assert main(["fit", str(table), "-k2", "--columns=x", *rules, "--json", f"--project={project}"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["rows_used"] == 3
    assert "Left out by the rule “email!=”: 2 rows." in facts["notes"]
    again = solve(project)
    assert again.clusters.isna().tolist() == [True, True, False, True, False, False]
    assert again.dataset.why_left_out(0) == "It fails the rule “x>1”."


def test_in_a_log_a_rule_is_about_customers_or_else_lines(tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG)
    (clean := tmp_path / "paid.csv").write_text("".join(line for line in LOG.splitlines(True) if "void" not in line))
    result = solve(path, 2, per="customer", where=["status=paid", "frequency>=7"])
    expected = solve(clean, 2, per="customer", where="frequency>=7")
    assert result.dataset.values.tolist() == expected.dataset.values.tolist()
    assert len(result.dataset.left_out) > 0
    assert f"Left out by the rule “status=paid”: {LOG.count('void')} lines." in result.notes


def test_a_customer_who_was_left_out_stays_so_when_a_rule_on_lines_renumbers_them(tmp_path):
    (path := tmp_path / "log.csv").write_text(LOG)
    result = solve(path, 2, per="customer", leave_out=[7])
    after = with_rules(result.work, result.dataset, ("status=paid",))[1]
    assert after.preparation.leave_out != (7,)
    assert after.names_of_rows(after.left_out) == ["c7"]


def test_a_model_names_the_rules_and_labels_every_row(table, tmp_path, capsys):
    solve(table, 2, columns=["x"], where="x>2").save(model := tmp_path / "model.json")
    assert main(["assign", str(model), str(table), "--labels", str(tmp_path / "out.csv")]) == 0
    said = capsys.readouterr().out
    assert "Labelled 6 of 6 rows" in said
    assert "made from the rows with “x>2”" in said


def test_the_data_page_takes_refuses_and_drops_a_rule():
    app = open_app("data")
    checked(control(app, "where-0").set_value("species=rose").run())
    assert "has no value “rose”" in words(app, "problem")
    checked(control(app, "where-0").set_value("species!=setosa").run())
    assert "100 of 150 rows" in words(app)
    assert not words(app, "problem")
    assert "150 of 150 rows" in words(checked(app.button(key="drop-rule-0").click().run()))
