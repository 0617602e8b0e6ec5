"""Install the project as a user would, in a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib.book.project import LIBRARY

pytestmark = pytest.mark.package
ROOT = LIBRARY.parent
HEADERS = {
    ("classify", "expression.csv"): "sample,score,p_abc,call",
    ("portraits", "expression.csv"): "sample,subtype,stability,outlier",
    ("trees", "events.csv"): "parent,child,probability,support",
    ("mixture", "effects.csv"): "gene,category,probability",
}


def run(*command, cwd):
    # With no data beyond the embedded cohorts, like a first-time user who is offline.
    environment = os.environ | {"LYMPHLIB_MIRROR": str(cwd), "LYMPHLIB_CACHE": str(cwd)}
    environment.pop("PYTHONPATH", None)
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl")).as_uri()


def git_url(folder):
    """A repository with the work tree's files, so that uncommitted changes count too."""
    copy = folder / "repository"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "_build", "__pycache__"))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]]:
        run(*git, *arguments, cwd=copy)
    return f"git+file://localhost{copy.as_posix()}"  # Older pips want a host in the address.


def write_inputs(folder):
    cohort = ll.datasets.load_rosenwald()
    others = cohort.expression.iloc[:, :3000]
    cohort.by_symbol().join(others)[:80].T.to_csv(folder / "expression.csv")
    rng = np.random.default_rng(0)
    events = pd.DataFrame(rng.random((100, 3)) < 0.4, columns=["+3q", "+18q", "-6q"])
    events.astype(int).rename(index="T{}".format).to_csv(
        folder / "events.csv", index_label="tumour"
    )
    centres = rng.choice([-2, 0, 0, 0, 2], size=(3000, 2))
    effects = pd.DataFrame(rng.normal(centres, 0.4), columns=["animal", "human"])
    effects = effects.assign(animal_se=0.4, human_se=0.4)
    effects.rename(index="G{}".format).to_csv(folder / "effects.csv", index_label="gene")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_commands_work_alone_and_the_book_builds_with_its_extra(source, tmp_path):
    url, programs = source(tmp_path), tmp_path / "env" / "bin"
    venv.create(programs.parent, with_pip=True)
    install = [programs / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt"]

    run(*install, f"lymphlib @ {url}", cwd=tmp_path)
    assert not (programs / "papermill").exists()
    write_inputs(tmp_path)
    for arguments, header in HEADERS.items():
        assert run(programs / "lymphlib", *arguments, cwd=tmp_path).startswith(header)
    run(programs / "lymphlib", "classify", "expression.csv", "--report", "report", cwd=tmp_path)
    assert (tmp_path / "report" / "classify.html").is_file()

    run(*install, f"lymphlib[book] @ {url}", cwd=tmp_path)
    run(programs / "lymphlib", "init", "course", cwd=tmp_path)
    # Both routes install the same files, so one of them executing every chapter is enough.
    chapters = [] if source is wheel else ["wright2003"]
    run(programs / "lymphlib", "build", *chapters, cwd=tmp_path / "course")
    assert (tmp_path / "course/_build/html/book/scorecard.html").is_file()
    ledger = run(programs / "lymphlib", "claims", cwd=tmp_path / "course").splitlines()
    assert next(row for row in ledger if row.startswith("wright2003.bcl6")).endswith(",checked")
    shutil.rmtree(programs.parent)
