"""Git, `lymphlib init`, the wheel and the sdist take the book's files, and none of a reader's."""

import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from lymphlib.book.project import LIBRARY, packaged_sources
from lymphlib.book.site.contents import own_files
from lymphlib.book.teaching import copies

SECRET = b"Patient_Zero"
READERS = [
    *("cohort.tsv", "patients.xlsx", "results/classify_calls.csv", "handout/primer/index.md"),
    *("data/cohort.tsv", "data/mine/events.maf", "data/claims/patients.csv", "Untitled.ipynb"),
    *("book/patients.csv", "book/notes.md", "book/mine.py", "book/_static/results/calls.csv"),
    *("work/your_data/02_portraits.ipynb", "notebooks/mine/01_mine.py", "notebooks/mine/index.md"),
    *("notebooks/your_data/cohort.tsv", "notebooks/your_data/results/classify/report.html"),
    *("notebooks/your_data/01_classify-Copy1.ipynb", "notebooks/your_data/notes.md"),
    *("notebooks/your_data/02_portraits_mine.ipynb", "notebooks/your_data/02_portraits_mine.py"),
    "notebooks/your_data/.ipynb_checkpoints/02_portraits-checkpoint.ipynb",
]
ROOT = packaged_sources()
OWN = {path.relative_to(ROOT).as_posix() for path in own_files(ROOT)}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A clone in which a reader has worked, and has run and saved one of the book's notebooks."""
    root = tmp_path_factory.mktemp("clone")
    copies.write_sources(root)
    shutil.copytree(LIBRARY, root / "lymphlib", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "hatch_build.py", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, root)
    for name in READERS:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(SECRET)
    saved = root / "notebooks/your_data/02_portraits.ipynb"
    saved.write_bytes(saved.read_bytes().replace(b'"outputs": []', b'"outputs": ["%s"]' % SECRET))
    return root


def git(*arguments, folder):
    if not shutil.which("git"):
        pytest.skip("git is not installed.")
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout


def test_git_takes_the_books_files_and_no_others(clone):
    git("init", folder=clone)
    offered = set(git("ls-files", "--others", "--exclude-standard", folder=clone).split())
    assert not offered & set(READERS)
    assert not OWN - offered, "Run `lymphlib tidy`, which lists the pages in .gitignore."


def test_every_file_of_the_book_that_git_holds_counts_as_its_own():
    assert not set(git("ls-files", "book", "data", "notebooks", folder=ROOT).split()) - OWN


def test_init_takes_the_books_files_and_no_others(clone, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "packaged_sources", lambda: clone)
    copies.write_sources(tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.relative_to(tmp_path).as_posix() for path in files} == OWN
    assert not [path for path in files if SECRET in path.read_bytes()]


@pytest.mark.package
def test_the_packages_take_the_books_files_and_no_others(clone, tmp_path):
    command = [sys.executable, "-m", "build", "--installer=uv", "--sdist", "--wheel", clone]
    subprocess.run([*command, "--outdir", tmp_path], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        packed |= {file.name: sdist.extractfile(file).read() for file in sdist if file.isfile()}
    assert {name.partition("/_sources/")[2] for name in packed if "/_sources/" in name} == OWN
    assert {name.partition("/")[2] for name in packed} >= OWN
    assert not [name for name, content in packed.items() if SECRET in content]
