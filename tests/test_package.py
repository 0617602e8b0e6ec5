"""Install the project as a user would, in a new environment outside the checkout."""

import ast
import os
import shutil
import subprocess
import sys
import venv
import zipfile

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib.book.project import LIBRARY
from lymphlib.book.site.notebooks import notebook_paths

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


def wheel_by_sdist(folder):
    run(sys.executable, "-m", "build", "--installer=uv", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def wheel_by_git(folder):
    """What pip makes of a repository with the work tree's files, uncommitted changes included."""
    copy = folder / "repository"
    ignored = shutil.ignore_patterns(".git", ".venv*", ".*_cache", "_build", "__pycache__", "work")
    shutil.copytree(ROOT, copy, ignore=ignored)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]]:
        run(*git, *arguments, cwd=copy)
    url = f"git+file://localhost{copy.as_posix()}"  # Older pips want a host in the address.
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", url, cwd=copy)
    return next(copy.glob("*.whl"))


def checksums(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {
            file.filename: file.CRC for file in archive.infolist() if "RECORD" not in file.filename
        }


def all_imports():
    """Every import of the notebooks and the library, even one that waits inside a function."""
    paths = [*notebook_paths(ROOT), *LIBRARY.rglob("*.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return "import " + ", ".join(sorted(names - {"jupyterlab.labapp"}))  # That has its own extra.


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


def test_the_commands_work_alone_and_the_book_builds_with_its_extra(tmp_path):
    wheel, programs = wheel_by_sdist(tmp_path), tmp_path / "env" / "bin"
    assert checksums(wheel_by_git(tmp_path)) == checksums(wheel)
    venv.create(programs.parent)
    install = [sys.executable, "-m", "uv", "pip", "install", "--python", programs / "python"]
    install += ["-c", ROOT / "constraints.txt"]

    run(*install, wheel, cwd=tmp_path)
    assert not (programs / "papermill").exists()
    write_inputs(tmp_path)
    for arguments, header in HEADERS.items():
        assert run(programs / "lymphlib", *arguments, cwd=tmp_path).startswith(header)
    run(programs / "lymphlib", "classify", "expression.csv", "--report", "report", cwd=tmp_path)
    assert (tmp_path / "report" / "classify.html").is_file()
    run(programs / "lymphlib", "init", "course", cwd=tmp_path)

    run(*install, f"{wheel}[book]", cwd=tmp_path)
    run(programs / "python", "-c", all_imports(), cwd=tmp_path)
    run(programs / "lymphlib", "build", "wright2003", cwd=tmp_path / "course")
    assert (tmp_path / "course/_build/html/book/scorecard.html").is_file()
    ledger = run(programs / "lymphlib", "claims", cwd=tmp_path / "course").splitlines()
    assert next(row for row in ledger if row.startswith("wright2003.bcl6")).endswith(",checked")
    shutil.rmtree(programs.parent)
