"""Large, regular tables through polars. Tested against the loop in `columns.read_columns`."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any, cast

import numpy as np

from lymphlib.io.tables.layout import Layout

FEWEST_BYTES = 2_000_000  # Below this, importing polars costs more than it saves.
USUAL_GAPS = ["NA", "null", "NULL", "N/A", "#N/A", "-", "n/a"]


def read_regular(
    layout: Layout,
    clean: Callable[[str], str | None],
    text_at: list[int],
    numbers_at: list[int],
    decimal: str,
    most_rows: int,
) -> tuple[np.ndarray, np.ndarray] | None:
    """The text and the numbers; or None, unless all rows are full and plain, and not too many."""
    data, width = layout.source.content, len(layout.header)
    if not isinstance(data, bytes) or len(data) < FEWEST_BYTES:
        return None
    above = layout.start + sum("".join(row).count("\n") for row in layout.head[: layout.start])
    offset = sum(len(line.encode()) for line in islice(layout.source.lines(), above))
    breaks_at_end = len(data[-999:]) - len(data[-999:].rstrip(b"\n"))
    n_rows = data.count(b"\n", offset) + 1 - breaks_at_end
    may_be_grouped = decimal == "," and re.search(rb"\.\d{3}", data)  # polars would read 1.234.
    if may_be_grouped or n_rows * width > len(data) or n_rows > most_rows:
        return None
    # A column costs polars 3 kB, and one of text a millisecond, which a few rows don't repay.
    if width > 1000 * n_rows or len(text_at) > max(n_rows, 1000):
        return None
    import polars as pl

    frame = _parse(layout, above, text_at, numbers_at, decimal)
    if frame is None or frame.height < n_rows:  # A quote has joined lines.
        return None
    frame = frame.head(n_rows) if frame.height > n_rows else frame

    # polars pads a short row with gaps, so where a row may be short the separators are counted.
    may_be_short = frame.width < width or frame[str(width - 1)].has_nulls()
    texts = [frame.drop_in_place(str(at)).fill_null("") for at in text_at]
    if may_be_short:
        quoted = sum(text.str.count_matches(layout.separator, literal=True).sum() for text in texts)
        if data.count(layout.separator.encode(), offset) != n_rows * (width - 1) + quoted:
            return None
    cells = np.empty((len(texts), n_rows), dtype=object)
    for column, text, at in zip(cells, texts, text_at, strict=True):
        distinct, header = text.unique(), layout.header[at]
        if distinct.str.contains('^ +"|\n').any() or (header and header in distinct):
            return None  # A space before a quote, a line break, or the header once more.
        codes = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
        np.array(list(map(clean, distinct.to_list())), dtype=object).take(codes, out=column)
    return cells.T, frame.to_numpy(writable=True)


def _parse(
    layout: Layout, above: int, text_at: list[int], numbers_at: list[int], decimal: str
) -> Any:
    import polars as pl

    schema: dict[str, Any] = dict.fromkeys(map(str, range(len(layout.header))), pl.String())
    schema |= dict.fromkeys(map(str, numbers_at), pl.Float64())
    wanted = sorted([*text_at, *numbers_at])
    # Looking out for gaps takes half as long again, so the first try does without.
    for gaps in [None, USUAL_GAPS]:
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(
                cast(bytes, layout.source.content),
                schema=schema,
                columns=wanted if len(wanted) < len(schema) else None,
                has_header=False,
                skip_lines=above,
                separator=layout.separator,
                decimal_comma=decimal == ",",
                null_values=gaps,
            )
    return None
