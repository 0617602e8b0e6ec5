"""A toy book; a GEO on loopback, with made-up series; and a way to run the real notebooks."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jupytext
import nbformat
import pytest

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.build import run_book
from lymphlib.book.site.findings import claims_of, collect
from lymphlib.datasets import geo as geo_module
from lymphlib.datasets import registry

NOTEBOOK = """# ---
# jupyter:
#   kernelspec: {{display_name: Python 3, language: python, name: python3}}
#   lymphlib: {{needs: {needs}, geo: {geo}, parameters: {{value: 2.31}}}}
# ---

# %% [markdown]
# # A toy with a hazard ratio
#
# Not `hazard ratio`, but hazard ratios, as in Lenz and others (2008): one more hazard ratio.
# See [the verdicts](../../book/glossary.md#verdict) and [the next](two.ipynb).

# %% tags=["parameters"]
value = 2.31

# %% [markdown]
# ## The sum

# %%
from lymphlib.book import Ledger, answer, say
Ledger("toy2000").check("{name}", value)
say(f"Twice that is {{2 * value}}.")

# %% [markdown]
# ### Exercise 1

# %% tags=["solution"]
answer(6 * 7, hint="Think of Adams.")

# %%
say(f"Half of it is {{value / 2}}.")
"""
CLAIM = """
[[claim]]
id = "toy2000.{name}"
notebook = "{name}"
where = "Results"
statement = "A <b>toy</b> | claim."
reported = "2.3"
rule = "figure"
kind = "number"
unit = "toys"
cohort = "whole"
data = "toy data"
pin = {{verdict = "reproduced", value = 2.31}}
"""
WELCOME = "# Toy\n\nWe find {{ toy2000.one.value }}.\n\n```{include} _generated/claims.md\n```\n"
OPENING = """# Toys

## Learning goals

We find {{ toy2000.one.value }}, in [the sum](one.ipynb#the-sum).
"""
GLOSSARY = "# Glossary\n\n## Hazard ratio\n\nA ratio.\n\n## Verdict\n\nA word.\n"
BIBLIOGRAPHY = "# Bibliography\n\n## Lenz 2008\n\nA paper.\n"
TOC = """format: jb-book
root: book/welcome
chapters:
- glob: notebooks/toy2000/*
- file: book/glossary
- file: book/bibliography
"""


class ToyBook:
    def __init__(self, root):
        self.root, self.chapter = root, root / "notebooks" / "toy2000"

    def start(self, *arguments, **environment):
        nowhere = str(self.root / "no_data")
        return subprocess.Popen(
            [sys.executable, "-c", "from lymphlib.cli import main; main()", *arguments],
            cwd=self.root,
            env=os.environ | {"LYMPHLIB_MIRROR": nowhere, "LYMPHLIB_CACHE": nowhere} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, **environment):
        with self.start(*arguments, **environment) as process:
            printed = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, *printed)

    def add_notebook(self, name, needs=(), geo=()):
        """A notebook, and the claim that it checks."""
        self.write_pair(name, NOTEBOOK.format(name=name, needs=list(needs), geo=list(geo)))
        claim = CLAIM.format(name=name)
        if geo:
            claim = re.sub("pin = .*", 'awaits = "lymphlib build --geo"', claim)
        with (self.root / "data/claims/toy2000.toml").open("a") as ledger:
            ledger.write(claim)

    def write_pair(self, name, text):
        path = self.chapter / f"{name}.py"
        path.write_text(text)
        nbformat.write(jupytext.read(path), path.with_suffix(".ipynb"))

    def edit(self, name, old, new):
        path = self.root / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def change_notebook(self, old, new, name="one"):
        self.edit(f"notebooks/toy2000/{name}.py", old, new)
        self.write_pair(name, (self.chapter / f"{name}.py").read_text())

    def page(self, name):
        return (self.root / f"_build/html/{name}.html").read_text()


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The toy book, built. Its notebook `hungry` lacks its data."""
    root = tmp_path_factory.mktemp("toy")
    shutil.copytree(packaged_sources() / "book/_static", root / "book/_static")
    texts = {
        "_config.yml": (packaged_sources() / "_config.yml").read_text(),
        "_toc.yml": TOC,
        "book/welcome.md": WELCOME,
        "book/glossary.md": GLOSSARY,
        "book/bibliography.md": BIBLIOGRAPHY,
        "data/claims/toy2000.toml": 'title = "Toy"\ntopic = "toys"\n',
        "notebooks/jupytext.toml": (packaged_sources() / "notebooks/jupytext.toml").read_text(),
        "notebooks/toy2000/index.md": OPENING,
    }
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    toy = ToyBook(root)
    toy.add_notebook("one")
    toy.add_notebook("two")
    toy.add_notebook("hungry", needs=["rosenwald_patients.csv"])
    result = toy.run("build")
    assert result.returncode == 0, result.stderr
    return toy


@pytest.fixture
def book(built, tmp_path):
    """A copy of the built toy book, to change."""
    no_stage = shutil.ignore_patterns("stage")
    return ToyBook(shutil.copytree(built.root, tmp_path / "book", ignore=no_stage))


def quoted_line(key, cells):
    return "\t".join([key, *(f'"{cell}"' for cell in cells)]) + "\n"


def folder_of(kind, accession):
    return f"/{kind}/{re.sub(r'[0-9]{1,3}$', 'nnn', accession)}/{accession}"


class LoopbackGeo:
    """`files` maps a path on the server to its bytes, and `requests` lists what was asked for."""

    def __init__(self):
        self.files, self.requests = {}, []

    def add_series(self, name, values, characteristics, *, platform, layout="{key}: {value}"):
        """Serve samples × probes as a series matrix. A missing characteristic is left empty."""
        samples = list(values.index)
        lines = [
            quoted_line("!Series_title", ["Made-up values"]),
            quoted_line("!Series_geo_accession", [name.partition("-")[0]]),
            "\n",
            quoted_line("!Sample_title", [f"Made-up sample {sample}" for sample in samples]),
            quoted_line("!Sample_geo_accession", samples),
        ]
        for key, column in characteristics.loc[samples].items():
            cells = column.map(lambda value, key=key: layout.format(key=key, value=value))
            lines.append(quoted_line("!Sample_characteristics_ch1", cells.mask(column.isna(), "")))
        lines += [
            quoted_line("!Sample_platform_id", [platform] * len(samples)),
            "!series_matrix_table_begin\n",
            quoted_line('"ID_REF"', samples),
        ]
        row_format = '"%s"' + "\t%.3f" * len(samples) + "\n"
        for probe, row in zip(values.columns, values.to_numpy().T, strict=True):
            lines.append((row_format % (probe, *row.tolist())).replace("\tnan", "\tnull"))
        lines.append("!series_matrix_table_end\n")
        folder = folder_of("series", name.partition("-")[0])
        self._add(f"{folder}/matrix/{name}_series_matrix.txt.gz", lines)

    def add_platform(self, name, symbols, entrez=None):
        """Serve an array's annotation, from Series by probe. Several genes are joined by ///."""
        table = symbols.to_frame("Gene symbol").assign(**{"Gene ID": entrez})
        table.insert(0, "Gene title", "made up")
        lines = [
            "^Annotation\n",
            f"!Annotation_platform = {name}\n",
            "#ID = ID from Platform data table\n",
            "!platform_table_begin\n",
            table.to_csv(sep="\t", index_label="ID", lineterminator="\n", float_format="%.0f"),
            "!platform_table_end\n",
        ]
        self._add(f"{folder_of('platforms', name)}/annot/{name}.annot.gz", lines)

    def _add(self, path, lines):
        self.files[path] = gzip.compress("".join(lines).encode(), compresslevel=1)


@pytest.fixture
def geo(tmp_path, monkeypatch):
    """The server, with an empty cache. Mark the test `needs` for any registered file it reads."""
    site = LoopbackGeo()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            if self.path not in site.files:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(site.files[self.path])))
            self.end_headers()
            self.wfile.write(site.files[self.path])

        def log_message(self, *_):
            pass

    # Without a mirror, the registered files lie in the cache that is about to be replaced.
    monkeypatch.setenv(
        "LYMPHLIB_MIRROR", os.environ.get("LYMPHLIB_MIRROR") or str(registry.cache_folder())
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(geo_module, "GEO", url)
        monkeypatch.setattr(geo_module, "GEO_QUERY", f"{url}/query")
        monkeypatch.setattr(registry, "GITHUB", url)
        monkeypatch.setenv("LYMPHLIB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("LYMPHLIB_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield site
        server.shutdown()


class RealBook:
    """Executes the project's own notebooks into a temporary folder, and renders nothing."""

    def __init__(self, out):
        self.out, self.entries = out, {}

    def run(self, *chapters, geo=False):
        """Returns each notebook's `Run` by name, and sets `entries`, by claim."""
        papers, runs = run_book(
            packaged_sources(), self.out, chapters, strict=False, geo=geo, jobs=1
        )
        self.entries = {entry.claim.id: entry for entry in collect(claims_of(papers), runs)}
        return {run.notebook.name: run for run in runs}


@pytest.fixture
def real_book(tmp_path):
    return RealBook(tmp_path / "build")
