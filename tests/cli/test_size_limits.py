from explorer_core.cli import main


def test_a_report_is_written_under_limits_on_size_when_a_town_has_no_people(tmp_path, capsys):
    rows = ["Celle,52.62,10.08,69", "Peine,52.32,10.23,0", "Goslar,51.91,10.43,50", "Hameln,52.1,9.36,57"]
    towns = tmp_path / "towns.csv"
    towns.write_text("\n".join(["town,lat,lon,people", *rows]))
    report = tmp_path / "report.html"
    options = "-k 2 --distance haversine --weight people --max-size 110 --prove 100"
    assert main(["fit", str(towns), *options.split(), "--report", str(report)]) == 0
    assert "Optimal within" in capsys.readouterr().out
    assert "Celle" in report.read_text(encoding="utf-8")
