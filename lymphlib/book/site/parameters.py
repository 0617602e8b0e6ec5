"""A notebook's parameters: the book's values stand in its header, and a reader's in its cell."""

import ast
from collections.abc import Mapping
from typing import Any

from nbformat import NotebookNode


def parameters_cell(notebook: NotebookNode) -> NotebookNode | None:
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            return cell
    return None


def values_in(code: str) -> dict[str, Any] | None:
    """The values that a cell sets, or None if it does anything but give names to literals."""
    values = {}
    try:
        for statement in ast.parse(code).body:
            if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
                return None
            values[ast.unparse(statement.targets[0])] = ast.literal_eval(statement.value)
    except (SyntaxError, TypeError, ValueError):
        return None
    return values


def set_parameters(notebook: NotebookNode, values: Mapping[str, Any]) -> bool:
    """Give the notebook these parameters and no others. Returns whether that changed it.

    A further cell that only sets parameters, as a reader or papermill adds one, is taken out.
    """
    cell = parameters_cell(notebook)
    if cell is None:
        return False
    before = (cell.source, len(notebook.cells))
    if values_in(cell.source) != values:
        cell.source = "\n".join(f"{name} = {value!r}" for name, value in values.items())
    notebook.cells = [
        other
        for other in notebook.cells
        if other is cell or values.keys().isdisjoint(values_in(other.source) or {})
    ]
    return before != (cell.source, len(notebook.cells))
