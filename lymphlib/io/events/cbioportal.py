"""cBioPortal's copy number, by arm and by gene.

Its MAF, its SEG file and its copy number with a row per gene and sample are read as any others.
"""

from dataclasses import replace

from lymphlib.io.tables.table import Table

GENE_FIELDS = r"hugo symbol|entrez gene id|gene symbol|locus id|gene id|cytoband"


def is_arm_level(table: Table) -> bool:
    """Whether this is a "generic assay", the form in which arm-level calls come."""
    return bool(table.columns_like("entity stable id"))


def as_arm_calls(table: Table) -> Table:
    """A row per arm, with ``3q_status`` as ``3q``, and a column per tumour."""
    entity = table.column("ENTITY_STABLE_ID")
    cells = table.cells.drop(columns=table.columns_like("name|description|url"))
    cells[entity] = cells[entity].str.replace(r"(?i)[_ ]status$", "", regex=True)
    return replace(table, cells=cells.rename(columns={entity: "arm"}))


def is_discrete(table: Table) -> bool:
    """Whether genes have calls from -2, a deep deletion, to 2, an amplification.

    GISTIC's ``all_thresholded.by_genes.txt``, from which such files are made, counts too.
    """
    is_by_gene = table.cells.columns[0] in table.columns_like("hugo symbol|gene symbol")
    return is_by_gene and bool(table.cells.isin(["-1", "-2", "-1.0", "-2.0"]).any(axis=None))


def as_gene_calls(table: Table) -> Table:
    """A row per gene, under its symbol or else its id, and a column per tumour."""
    symbol, *fields = table.columns_like(GENE_FIELDS)
    names = table.cells[[symbol, *fields[:1]]].astype("string").bfill(axis=1).iloc[:, 0]
    # A symbol that stands for several loci is told apart by its row.
    names = names.mask(names.duplicated(), names + " (row " + (names.index + 1).astype(str) + ")")
    return replace(table, cells=table.cells.drop(columns=fields).assign(**{symbol: names}))
