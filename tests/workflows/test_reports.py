"""What holds for all four commands: their options, their reports and their output."""

import html
import inspect
import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from pypdf import PdfReader

import lymphlib as ll
from lymphlib.cli.analyses import COMMANDS
from lymphlib.workflows.reports import page as report
from lymphlib.workflows.reports.blocks import Plot

AWKWARD = [
    "<script>alert(1)</script>",
    '=HYPERLINK("x")',
    r"$\frac$ '''",
    "{{ 7 * 7 }} 患者",
    "a\vb",
]
MAIN = "from lymphlib.cli import main; main()"
each_command = pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)


def awkward(table):
    return table.rename(index=dict(zip(table.index, AWKWARD, strict=False)))


def files():
    return sorted(path.as_posix() for path in Path().rglob("*") if "input" not in path.name)


def flags(command):
    return [flag for option in command.params for flag in option.opts if flag.startswith("--")]


@each_command
def test_each_option_is_the_keyword_of_the_same_name(command):
    keywords = inspect.signature(getattr(ll.workflows, command.name)).parameters
    assert set(keywords) == {option.name for option in command.params}
    assert {flag[2:].replace("-", "_") for flag in flags(command)} < set(keywords)


@each_command
def test_a_mistyped_keyword_is_named(command):
    with pytest.raises(ll.InputError, match="min-effect"):
        getattr(ll.workflows, command.name)("absent.csv", **{"min-effect": 0})


@each_command
def test_every_option_is_in_a_test(command):
    text = "".join(path.read_text("utf-8") for path in Path(__file__).parent.rglob("*.py"))
    assert not [flag for flag in flags(command) if not re.search(rf"{flag}(?![\w-])", text)]


@pytest.mark.parametrize("command", ["classify", "portraits", "trees", "mixture"])
def test_a_report_is_self_contained_and_names_stay_text(
    cli, command, rosenwald, three_groups, chain, effects
):
    X, samples = rosenwald
    effects = effects.assign(animal_se=0.1, human_se=0.1)
    arguments = {
        "classify": [awkward(X), "--clinical", awkward(samples), "--time-unit", "years"],
        "portraits": [awkward(three_groups), "--size", 6],
        "trees": [
            awkward(chain.assign(a=chain["+3q"], b=1 - chain["-6q"]).T).T,
            "--events-in",
            "columns",
        ],
        # The page lists the genes that change most in both species.
        "mixture": [
            awkward(effects.loc[effects.iloc[:, :2].abs().min(axis=1).sort_values().index[::-1]])
        ],
    }
    odd_names = ["--keep", "*"] if command in ("classify", "portraits") else []
    printed = cli(command, *arguments[command], *odd_names, "--report", "out")
    page = Path(f"out/{command}.html").read_text(encoding="utf-8")
    assert not re.search(r'<script|<link|@import|url\(|src="(?!data:)', page)
    beside = {path.name for path in Path("out").iterdir()} - {f"{command}.html"}
    assert set(re.findall('href="(.*?)"', page)) == {*beside, "#files"}
    assert AWKWARD[0] in html.unescape(page)
    assert AWKWARD[3] in page
    assert re.findall("<h2>(.*)</h2>", page)[-3:] == ["Settings", "Methods", "References"]
    assert f"pandas {pd.__version__}" in page
    assert "Not shown" not in page
    tables = [pd.read_csv(path, index_col=0) for path in Path("out").glob("*.csv")]
    assert any(table.equals(printed) for table in tables)
    for path in Path("out").glob("*.csv"):
        assert not re.search('(^|,)"?=', path.read_text(encoding="utf-8-sig"), re.M)

    figures = list(Path("out").glob("*.svg"))
    assert len(figures) == page.count("<figure") > 0
    for figure in figures:
        svg = ElementTree.parse(figure).getroot()
        sizes = re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", figure.read_text("utf-8"))
        assert float(svg.get("width").removesuffix("pt")) <= 7.2 * 72, figure
        assert min(map(float, sizes)) >= 6, figure
        [sheet] = PdfReader(figure.with_suffix(".pdf")).pages
        for font in sheet["/Resources"]["/Font"].values():
            assert "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"], figure


def test_any_name_leaves_a_figure_valid():
    name = "".join(map(chr, range(1, 160))) + "\uffff"
    plot = Plot(
        "name", lambda figure: figure.add_subplot().set_xticks([0], [name]), (30, 3), "", ""
    )
    files = report.draw(plot, ["svg", "pdf"]).files
    assert "ABC" in "".join(ElementTree.fromstring(files["svg"]).itertext())
    assert len(PdfReader(io.BytesIO(files["pdf"])).pages) == 1


def test_the_options_of_survival_reach_the_report(cli, rosenwald):
    X, samples = rosenwald
    clinical = pd.DataFrame(
        {
            "seen": (samples["time"] * 12).round(2),
            "fate": samples["event"].map({1: "tot", 0: "lebt"}),
            "centre": ["north", "north", "south"] * 80,
            "BCL6": X["BCL6"].round(2),
        }
    )
    clinical.to_csv("input.csv", sep=";", decimal=",")
    options = "--time seen --event fate --dead tot --time-unit months --horizon 3 --adjust bcl6"
    options += " --where centre=north --report out"
    assert len(cli("classify", X, "--clinical", "input.csv", *options.split())) == 160
    survival = pd.read_csv("out/classify_survival.csv", index_col=0)
    assert survival["deaths"].sum() == samples["event"][clinical["centre"] == "north"].sum()
    assert set(survival["horizon_years"]) == {3}
    assert "BCL6, per unit" in pd.read_csv("out/classify_adjusted.csv", index_col=0).index

    cli("classify", X, "--report", "out", "--overwrite")
    assert not [name for name in files() if "survival" in name or "adjusted" in name]
    assert "horizon" not in Path("out/classify.html").read_text(encoding="utf-8")


def test_a_failed_report_leaves_nothing(cli, three_groups, monkeypatch):
    def fail(*_):
        raise ll.InputError("The report failed.")

    monkeypatch.setattr(report, "report_files", fail)
    cli("portraits", three_groups, "--report", "out", "--save-map", "m.npz", fails=True)
    assert not files()


@each_command
def test_a_place_that_cant_be_written_is_refused_before_reading(cli, command):
    Path("file").touch()
    said = cli(command.name, "absent.csv", "--report", "file/out", fails=True)
    assert "can't be written" in said


@pytest.fixture
def process(rosenwald, tmp_path):
    """Run `classify` in a process of its own, after some Python of the test's."""
    rosenwald[0].iloc[:, :40].to_csv(tmp_path / "input.csv")

    def run(before, *options, stdout=subprocess.DEVNULL, **environment):
        command = [sys.executable, "-B", "-c", f"{before}\n{MAIN}", "classify", "input.csv"]
        return subprocess.run(
            [*command, *options],
            cwd=tmp_path,
            env=os.environ | environment,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    return run


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_table_that_is_cut_off_is_an_error(process, tmp_path, unbuffered):
    disk_of_2_kb = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    with (tmp_path / "calls.csv").open("wb") as file:
        done = process(disk_of_2_kb, stdout=file, PYTHONUNBUFFERED=unbuffered)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: The table could not be printed")
    assert "Traceback" not in done.stderr


def test_a_report_needs_no_jupyter_and_sigterm_leaves_no_file(process, tmp_path):
    (tmp_path / "temporary").mkdir()
    stopped_while_writing = f"""
import os, pathlib, sys
sys.modules.update(dict.fromkeys(["IPython", "papermill", "nbformat", "jupytext"]))
write = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda *given: (write(*given), os.kill(os.getpid(), {signal.SIGTERM}))
"""
    done = process(stopped_while_writing, "--report", "out", TMPDIR=str(tmp_path / "temporary"))
    assert done.returncode == 128 + signal.SIGTERM, done.stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["input.csv", "temporary"]
