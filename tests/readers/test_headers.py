"""Headers of several rows, in the styles of agencies and survey tools. The values are invented."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from explorer_core import InputError, cluster, load
from explorer_core.cli import main
from explorer_core.data.prepare import prepare
from explorer_core.export.model_labelling import assign_file
from explorer_core.export.saved_model import model_json, read_model
from explorer_core.readers.table import ReadOptions
from explorer_core.spec import Preparation
from tests.data.files import prepared, read, said, workbook

POINTS = [[1, 2, 3, 4], [2, 1, 4, 3], [1, 1, 3, 3], [9, 8, 7, 6], [8, 9, 6, 7], [9, 9, 7, 7]]
SHOPS = ["Ash", "Bay", "Cove", "Dale", "Eyot", "Fen"]
BODY = "".join(f"{shop},{a},{b},{c},{d}\n" for shop, (a, b, c, d) in zip(SHOPS, POINTS, strict=True))
SEASONS = "Shop|Spring Sales|Spring Visits|Autumn Sales|Autumn Visits"
YEARS = "Shop|Sales 2022|Sales 2023|Visits 2022|Visits 2023"
PLAIN = "Shop|a|b|c|d"

HEADERS = {
    "years below merged cells": ("Shop,Sales,,Visits,\n,2022,2023,2022,2023", YEARS),
    "years below repeated names": ("Shop,Sales,Sales,Visits,Visits\nShop,2022,2023,2022,2023", YEARS),
    "a title above it all": ("Report\n\nShop,Sales,,Visits,\n,2022,2023,2022,2023", YEARS),
    "words below merged cells": ("Shop,Spring,,Autumn,\n,Sales,Visits,Sales,Visits", SEASONS),
    "groups above repeated names": (",Spring,,Autumn,\nShop,Sales,Visits,Sales,Visits", SEASONS),
    "groups above distinct names": (",Spring,,Autumn,\nShop,a,b,c,d", PLAIN),
    "merged years on top": ("Shop,2022,,2023,\n,a,b,a,b", "Shop|2022 a|2022 b|2023 a|2023 b"),
    "repeated years on top": (",2022,2022,2023,2023\nShop,a,b,a,b", "Shop|2022 a|2022 b|2023 a|2023 b"),
    "quarters": ("Shop,a,,b,\n,1,2,1,2", "Shop|a 1|a 2|b 1|b 2"),
    "three levels": (",N,,,S\n,a,,b,a\nShop,x,y,x,x", "Shop|N a x|y|N b x|S a x"),
    "units that tell names apart": ("Shop,a,a,c,d\n,kg,lb,m,m", "Shop|a kg|a lb|c|d"),
    "one year for each name": ("Shop,a,b,c,d\n,2022,2022,2021,2022", PLAIN),
    "descriptions": ("Shop,a,b,c,d\nName of it,How tidy?,How kind?,How cheap?,How near?", PLAIN),
    "descriptions and units": ("Shop,a,b,c,d\nName,Height,Width,Depth,Weight\n,m,m,m,kg", PLAIN),
    "Qualtrics": (
        'Shop,a,b,c,d\nYour shop,"Rate us,\nplease",Rate them,Q3,Q4\n'
        + ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(5)),
        PLAIN,
    ),
    "SurveyMonkey's grid": ("Shop,Rate each,,,\n,a,b,c,d", PLAIN),
    "SurveyMonkey's mix": ("Shop,a,b,Rate,\n,Response,Open-Ended Response,c,d", "Shop|a|b|Rate c|Rate d"),
    "Eurostat's sheets": ("TIME,2019,2020,2021,2022\nGEO (Labels),,,,", "GEO (Labels)|2019|2020|2021|2022"),
    "a title with a year": ("Sales,2024\nShop,a,b,c,d", PLAIN),
    "marked names": ("Shop,<5,<10,>10,2020*", "Shop|<5|<10|>10|2020*"),
}


def number_or_text(cell):
    return int(cell) if cell.isdigit() else cell or None


@pytest.mark.parametrize("style", HEADERS)
def test_a_header_row_never_becomes_data(style):
    header, names = HEADERS[style]
    table = read(f"{header}\n{BODY}")
    assert ("|".join(table.columns), table.values[:, 1:].tolist()) == (names, POINTS)


@pytest.mark.parametrize("style", ["years below merged cells", "words below merged cells"])
def test_the_same_in_a_workbook(style):
    header, names = HEADERS[style]
    table = read(workbook(S=[[*map(number_or_text, line.split(","))] for line in f"{header}\n{BODY}".splitlines()]))
    assert ("|".join(table.columns), table.values[:, 1:].tolist()) == (names, POINTS)
    assert "The header has 2 rows" in said(table)


def test_pandas_columns_of_two_levels():
    columns = pd.MultiIndex.from_product([["Spring", "Autumn"], ["Sales", "Visits"]])
    table = read(pd.DataFrame(POINTS, pd.Index(SHOPS, name="Shop"), columns).to_csv())
    assert ("|".join(table.columns), table.values[:, 1:].tolist()) == (SEASONS, POINTS)


def test_a_survey_whose_first_column_is_the_respondent():
    rows = "".join(f"{7100412 + 541 * i},{a},{b},{c},{d}\n" for i, (a, b, c, d) in enumerate(POINTS))
    data = prepared("RespondentID,Rate each of these drinks,,,\n,Tea,Coffee,Cocoa,Lemonade\n" + rows)
    assert (data.names, data.X.tolist()) == (("Tea", "Coffee", "Cocoa", "Lemonade"), POINTS)


def test_a_survey_in_words_with_tick_boxes():
    rows = "".join(f"{100 + i},{'Yes' if i % 2 else 'No'},{'Tea' * (i < 4)},{'Milk' * (i > 2)}\n" for i in range(8))
    for second, first in (("Response", "Do you?"), ("", "Do you?")):
        table = read(f"Respondent ID,Do you?,Which?,\n,{second},Tea,Milk\n{rows}")
        assert (table.columns, table.n_rows) == (("Respondent ID", first, "Which? Tea", "Which? Milk"), 8)


def test_the_world_banks_download():
    top = '\ufeff"Data Source","Indicators",\r\n\r\n"Last Updated Date","2024-06-28",\r\n\r\n'
    header = '"Country Name","Country Code","Indicator Name","1960","1961","1962","1963",\r\n'
    rows = "".join(f'"Land {i}, The","L{i}","GDP (US$)","","{i}.5","{2 * i}","{i}e3",\r\n' for i in range(8))
    table = read(top + header + rows)
    assert (table.columns[3:], table.n_rows, table.lines[0]) == (("1960", "1961", "1962", "1963"), 8, 6)


def test_the_world_banks_data_bank():
    rows = "".join(f"Land {i},{i}.5,{'..' if i < 5 else i}\n" for i in range(8))
    table = read(
        f"Country Name,2020 [YR2020],2021 [YR2021]\n{rows},,\n,,\nData from database: WDI,,\nLast Updated: 6/28,,\n"
    )
    assert (table.n_rows, int(table.blank.sum())) == (8, 5)


@pytest.mark.parametrize("dimensions", ["unit", "freq,unit,sex,age"])
def test_eurostats_bulk_download(dimensions):
    rows = [("10 ", "11 "), ("12 ", "13 e"), ("90 b", "92 p"), (": ", ": c")]
    body = "".join(f"{dimensions.upper()},L{i}\t{a}\t{b}\n" for i, (a, b) in enumerate(rows))
    data = prepared(f"{dimensions},geo\\TIME_PERIOD\t2020 \t2021 \n{body}")
    assert (data.names, data.X.tolist()) == (("2020", "2021"), [[10, 11], [12, 13], [90, 92]])


def test_a_statistical_annex_in_undps_style():
    top = ",Table 1. Development,,,,,\n,,,,,,\n,,Index,,Life span,,Schooling\nRank,Country,Value,,(years),,(years)\n"
    top += ",,2022,,2022,,2022\n,VERY HIGH,,,,,\n"
    rows = "".join(f"{i + 1},Land {i},0.9{i},,8{i}.5,{'c' * (i == 2)},1{i}.5\n" for i in range(8))
    data = prepared(top + rows, columns=("Index Value 2022", "Life span (years) 2022", "Schooling (years) 2022"))
    assert data.table.columns[:4] == ("Rank", "Country", "Index Value 2022", "Life span (years) 2022")
    assert (len(data.X), data.X[0].tolist()) == (8, [0.9, 80.5, 10.5])


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nAnn,unknown,unknown\nBob,1,2\nCy,3,4\n",
        "name,x\nAnn,oops\nBob,1\nCy,3\n",
        "name,x,y\nAnn,2000,1950\nBob,100,2\nCy,3,4\n",
        "name,x,y\n,5,6\nBob,1,2\nCy,3,4\n",
        ",x,y\nAnn,,\nBob,1,2\nCy,3,4\n",
        "name,x,x\nAnn,NA,NA\nBob,1,2\nCy,3,4\n",
        "name,x,,y\nAnn,n.d.,b,\nBob,1,,2\nCy,3,,4\n",
        "x,colour,\n,red,big\n1,red,big\n3,blue,small\n",
    ],
)
def test_an_odd_first_row_of_data_is_not_taken_for_header(text):
    assert read(text).n_rows == 3


def test_a_title_that_looks_like_data_is_no_row():
    titled = read("Umsatz;2024\nName;Alter;Betrag\n" + "a;20;526,5\nb;23;678,5\n" * 15)
    assert (titled.n_rows, titled.columns) == (30, ("Name", "Alter", "Betrag"))


@pytest.mark.parametrize(
    ("settings", "names", "rows"),
    [
        ({"header_rows": 1}, "Shop|a|Column 3|b|Column 5", 7),
        ({"header_rows": 2}, "Shop|a 5|a 6|b 7|b 8", 6),
        ({"header": 1, "header_rows": 2, "first_row": 5}, "Shop|a 5|a 6|b 7|b 8", 4),
        ({"first_row": 3}, "Shop|a|Column 3|b|Column 5", 6),
        ({"header": 0, "first_row": 3}, "|".join(f"Column {j}" for j in range(1, 6)), 6),
    ],
)
def test_the_header_and_the_first_row_by_hand(settings, names, rows):
    table = read(f"Shop,a,,b,\nName,5,6,7,8\n{BODY}", **settings)
    assert ("|".join(table.columns), table.n_rows) == (names, rows)
    assert table.origin.used.first_row == 9 - rows


def test_by_hand_in_python_and_on_the_command_line(tmp_path, capsys):
    path = tmp_path / "shops.csv"
    path.write_text(f"Shop,a,,b,\nName,5,6,7,8\nTest,0,0,0,0\n{BODY}")
    np.testing.assert_array_equal(load(path, header_rows=2, first_row=4, scale="none").X, POINTS)
    main(["fit", str(path), "-k", "2", "--header-rows", "2", "--first-row", "4", "--columns", "a 5", "--json"])
    assert "a 5" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("header", "as_version_1", "names"),
    [
        (HEADERS["years below merged cells"][0], {"header_rows": 1}, ("Sales", "Column 3", "Visits", "Column 5")),
        ("Sales,2024\nName,a,b,c,d", {"header": 0}, ("Column 2", "Column 3", "Column 4", "Column 5")),
    ],
)
def test_a_model_of_version_1_finds_its_columns_under_the_names_that_they_had(header, as_version_1, names):
    content = f"{header}\n{BODY}".encode()
    data = prepare(read(content, **as_version_1, first_row=3), Preparation(scale="none"))
    assert data.names == names
    result = cluster(data.X, 2)
    model = replace(read_model(model_json(data, result)), reading=ReadOptions())
    assigned = assign_file(replace(model, version=1), content, "new")
    assert assigned.labelled.labels.tolist() == result.labels.tolist()
    assert any("for the model's" in note for note in assigned.notes)
    with pytest.raises(InputError, match="The model needs"):
        assign_file(model, content, "new")


def test_a_model_of_version_1_finds_the_attributes_of_arff_by_number():
    rows = "1,2\n1,3\n8,9\n8,8\n"
    data = prepare(read(rows), Preparation(scale="none"))
    result = cluster(data.X, 2)
    model = replace(read_model(model_json(data, result)), version=1)
    arff = f"@relation r\n@attribute x numeric\n@attribute y numeric\n@data\n{rows}".encode()
    assert assign_file(model, arff, "new").labelled.labels.tolist() == result.labels.tolist()
    with pytest.raises(InputError, match="The model needs"):
        assign_file(model, f"x,y\n{rows}".encode(), "new")
