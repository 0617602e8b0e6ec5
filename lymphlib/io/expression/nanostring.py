"""NanoString's table: a row per probe, whose CodeClass says if it is a gene or a control."""

from dataclasses import replace

from lymphlib.errors import InputError
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.matrix import Matrix


def without_controls(matrix: Matrix, name: str) -> Matrix:
    """The genes, with the housekeeping ones marked. Any other table is returned as it is."""
    keys = {header_key(column): column for column in matrix.text}
    code_class = keys.get("code class") or keys.get("codeclass") or keys.get("class name")
    genes = keys.get("name") or keys.get("probe name") or keys.get("gene name") or keys.get("gene")
    if not code_class or not genes:
        return matrix
    classes = matrix.text[code_class].str.lower()
    is_endogenous = classes.str.startswith("endogenous").to_numpy()
    is_housekeeping = classes.isin(["housekeeping", "control"]).to_numpy()
    if not is_endogenous.any():
        raise InputError(f"{name} looks like NanoString's table, but no probe is Endogenous.")
    kept = is_endogenous | is_housekeeping
    return replace(
        matrix,
        values=matrix.values[kept],
        text=matrix.text.loc[kept, [genes]].set_axis(["gene"], axis=1),
        notes=[*matrix.notes, f"Left out NanoString's {(~kept).sum():,} control probe(s)."],
        genes_in="rows",
        housekeeping=tuple(matrix.text.loc[is_housekeeping, genes]),
    )
