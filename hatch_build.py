"""Put the book's own files, and none of a reader's, into the wheel and the sdist."""

import runpy
import shutil
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BookSources(BuildHookInterface):
    def initialize(self, version, build_data):
        self.copies = Path(tempfile.mkdtemp())
        if version == "editable":  # It finds the book in the clone.
            return
        root = Path(self.root)
        contents = runpy.run_path(str(root / "lymphlib/book/site/contents.py"))
        contents["copy_files"](contents["own_files"](root), root, self.copies)
        # `lymphlib init` reads the book from inside the wheel.
        place = Path("lymphlib/book/_sources" if self.target_name == "wheel" else "")
        for path in self.copies.rglob("*"):
            if path.is_file():
                build_data["force_include"][str(path)] = str(place / path.relative_to(self.copies))

    def finalize(self, version, build_data, artifact_path):
        shutil.rmtree(self.copies)
