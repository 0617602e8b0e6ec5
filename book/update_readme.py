"""Rewrite the README's account of each paper from the ledger: python book/update_readme.py"""

from pathlib import Path

from lymphlib.book.ledger.scorecard import readme_text
from lymphlib.files import write_files

if __name__ == "__main__":
    root = Path(__file__).parent.parent
    write_files({root / "README.md": readme_text(root).encode()}, overwrite=True)
