from shotdex.cli.output import print_rows


def test_columns_line_up_under_wide_letters_and_accents(capsys):
    rows = [{"name": name, "n": 1} for name in ("新闻", "cafe\u0301", "a")]
    print_rows(rows, ["name", "n"], "table")
    assert capsys.readouterr().out == "name  n\n新闻  1\ncafe\u0301  1\na     1\n"
