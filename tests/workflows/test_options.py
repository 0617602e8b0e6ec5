import os

import pytest

from lymphlib import InputError, workflows


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"--time-unit": "days"}, "Did you mean time_unit"),
        ({"top": "5"}, "--top must be a whole number"),
        ({"seed": -1}, "--seed must be from 0"),
        ({"time_unit": "hours"}, "one of days, weeks"),
    ],
)
def test_python_refuses_what_the_command_line_does(keywords, message):
    with pytest.raises(InputError, match=message):
        workflows.trees("events.csv", **keywords)


def test_a_missing_table_is_named():
    with pytest.raises(InputError, match="trees needs events"):
        workflows.trees()


@pytest.mark.parametrize(("command", "output"), [("trees", "newick"), ("portraits", "save_map")])
@pytest.mark.parametrize("spelling", ["{}", "{}#Sheet"])
def test_no_output_replaces_an_input(tmp_path, command, output, spelling):
    read = tmp_path / "patients.xlsx"
    read.write_text("mine")
    keywords = {"clinical": [spelling.format(read)], output: os.path.relpath(read)}
    with pytest.raises(InputError, match="is an input"):
        getattr(workflows, command)("table.csv", overwrite=True, **keywords)


@pytest.mark.parametrize("command", ["classify", "portraits", "trees", "mixture"])
def test_no_report_replaces_an_input(tmp_path, command):
    read = tmp_path / f"{command}.html"
    read.write_text("mine")
    with pytest.raises(InputError, match="is an input"):
        getattr(workflows, command)(read, report=tmp_path, overwrite=True)
