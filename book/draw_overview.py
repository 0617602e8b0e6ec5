"""Take each paper's picture for the front page from its chapter: python book/draw_overview.py

The ledger's `story` names the notebook and the figure. Run `lymphlib build` first.
"""

import base64
import re
from pathlib import Path

from lymphlib.book.ledger.claims import read_papers

ROOT = Path(__file__).parent.parent
FIGURE = re.compile(r"data:image/png;base64,([\w+/=]+)")

if __name__ == "__main__":
    for paper in read_papers(ROOT):
        picture = paper.story["picture"]
        [executed] = (ROOT / "_build/executed" / paper.key / picture["notebook"]).glob("*.ipynb")
        figure = FIGURE.findall(executed.read_text(encoding="utf-8"))[picture["figure"] - 1]
        (ROOT / "book/_static" / f"{paper.key}.png").write_bytes(base64.b64decode(figure))
