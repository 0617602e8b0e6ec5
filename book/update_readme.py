"""Rewrite the README's primary claims from the ledger's pins: python book/update_readme.py"""

from pathlib import Path

from lymphlib.book.ledger.headlines import readme_files
from lymphlib.files import write_files

if __name__ == "__main__":
    files = readme_files(Path(__file__).parent.parent)
    write_files({path: text.encode() for path, text in files.items()}, overwrite=True)
