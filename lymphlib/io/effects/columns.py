"""Which column of a table of results is the effect, and what tells its standard error.

limma's ``topTable`` writes ``logFC``, ``t`` and ``P.Value``. DESeq2's ``results`` writes
``log2FoldChange``, ``lfcSE``, ``stat`` and ``pvalue``. edgeR's ``topTags`` writes ``logFC`` and
``PValue``. In a table of two species, each name also holds its species, as in ``dog_lfcSE``.
"""

import re

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import only_one
from lymphlib.io.tables.table import Table

SPECIES = {
    "animal": r"\b(animal|dogs?|canine|mouse|mice|murine|mgi|rats?|cats?|feline|pigs?|zebrafish)\b",
    "human": r"\b(humans?|hgnc|sapiens)\b",
}
# In order of precedence: "logFC SE" is an error, and "adj.P.Val" is no P value of its own gene.
ROLES = {
    "other": r"\b(adj\w*|p ?adj\w*|fdr|q|q ?val(ue)?|ci)\b",
    "se": r"\b(lfc ?se|sem?|std ?err(or)?|standard error)\b",
    "t": r"\b([tz]( ?(stat(istic)?|value|score))?|stat(istic)?)\b",
    "p": r"\b(p( ?val(ue)?)?)\b",
    "effect": r"\b((log ?2? ?)?(fc|fold ?change|ratio)|l2?fc|effect|estimate|beta|coef)\b",
}


def species_of(column: object) -> list[str]:
    """The species that a column's name mentions."""
    return [species for species, words in SPECIES.items() if re.search(words, header_key(column))]


def role_of(column: str) -> str | None:
    """What a column's name says that it holds.

    >>> [role_of(name) for name in ["dog_log2FoldChange", "lfcSE", "P.Value", "adj.P.Val", "dog"]]
    ['effect', 'se', 'p', 'other', None]
    """
    key = header_key(column)
    return next((role for role, words in ROLES.items() if re.search(words, key)), None)


def companions(effect: str, columns: list[str], is_alone: bool) -> dict[str, str]:
    """The columns that tell an effect's error, by role. Unless it `is_alone`, names must agree."""
    found = {}
    for role in ("se", "t", "p"):
        candidates = [c for c in columns if role_of(c) == role]
        alike = [c for c in candidates if _label(c) == _label(effect)]
        if not alike and species_of(effect):
            alike = [c for c in candidates if species_of(c) == species_of(effect)]
        if not alike and is_alone:
            alike = [c for c in candidates if not _label(c)]
        if alike:
            found[role] = only_one(alike, f"The error of {effect}", "Give --ignore for the others.")
    return found


def species_columns(table: Table, usable: list[str], stated: tuple[str, str] | None) -> list[str]:
    """The animal's column and the human's. Their order is no clue: a swap would go unseen."""
    if stated:
        chosen = [table.column(name) for name in stated]
        if chosen[0] == chosen[1]:
            raise InputError(f"The animal and the human can't both be the column {chosen[0]}.")
        return chosen
    animal, human = (likeliest(usable, species) for species in SPECIES)
    if len(usable) == 2 and len(animal + human) == 1:
        other = [column for column in usable if column not in animal + human]
        other = [column for column in other if role_of(column) in (None, "effect")]
        animal, human = animal or other, human or other
    if len(animal) != 1 or len(human) != 1:
        raise InputError(
            f"It isn't clear which columns of {table.name} are the animal's and the human's: "
            f"{name_some(table.cells, 8)}. Call them animal and human, "
            "or give --columns ANIMAL HUMAN. Effects in a table per species go to "
            "--animal-effects and --human-effects."
        )
    return animal + human


def likeliest(columns: list[str], species: str) -> list[str]:
    """The columns that mention a species; of several, those whose name says most."""
    mentioning = [column for column in columns if species_of(column) == [species]]
    effects = [column for column in mentioning if role_of(column) == "effect"]
    bare = [column for column in mentioning if len(header_key(column).split()) == 1]
    no_errors = [column for column in mentioning if role_of(column) is None]
    # "T cells" is more than a statistic's name, and "t" is not.
    return effects or bare or no_errors or [c for c in mentioning if len(_label(c)) > 1]


def _label(column: str) -> list[str]:
    """What is left of a name without its role, such as "x" in the ``logFC.x`` of R's merge."""
    return re.sub("|".join(ROLES.values()), " ", header_key(column)).split()
