"""Names by which pathologists and immunologists know genes, for the explorer's search."""

from collections.abc import Iterable

from lymphlib.genes import RENAMED, name_parts

# Each official symbol, then its other names.
ALIASES = """
    AICDA AID; B2M BETA2M; B3GAT1 CD57; BCL2L1 BCLXL; BCL2L11 BIM; CARD11 CARMA1;
    CCND1 BCL1 CYCLIND1; CCND2 CYCLIND2; CCND3 CYCLIND3; CCR7 CD197; CD274 PDL1 B7H1;
    CD40LG CD154 CD40L; CD80 B71; CD86 B72; CD8A CD8; CD3E CD3; CDK1 CDC2; CDKN1A P21; CDKN1B P27;
    CDKN2A P16 INK4A; CFLAR FLIP; CR1 CD35; CR2 CD21; CREBBP CBP; CTLA4 CD152; CXCL12 SDF1;
    CXCL8 IL8; CXCR4 CD184; CXCR5 CD185 BLR1; DNTT TDT; ENTPD1 CD39; EP300 P300; ERBB2 HER2;
    ETV6 TEL; FAS CD95; FCER2 CD23; FCGR2B CD32B; FCGR3A CD16; FUT4 CD15; GCSAM GCET2 HGAL;
    HAVCR2 TIM3; ICAM1 CD54; IGHD IGD; IGHM IGM; IL2RA CD25; IL3RA CD123; IL7R CD127; IRF4 MUM1;
    ITGAE CD103; ITGAM CD11B; ITGAX CD11C; KIT CD117; KMT2A MLL; KMT2D MLL2; MKI67 KI67;
    MME CD10 CALLA; MS4A1 CD20; MYBL1 AMYB; MYC CMYC; NCAM1 CD56; NFKBIA IKBA; NT5E CD73; PAX5 BSAP;
    PDCD1 PD1 CD279; PDCD1LG2 PDL2 CD273; PECAM1 CD31; POU2AF1 BOB1 OCAB; POU2F2 OCT2; PRDM1 BLIMP1;
    PTPRC CD45 LCA; REL CREL; RELA P65; SDC1 CD138; SELL CD62L; SERPINA9 GCET1; SPI1 PU1; SPN CD43;
    TCF3 E2A; TCL1A TCL1; TFRC CD71; TNFAIP3 A20; TNFRSF13B TACI; TNFRSF13C BAFFR; TNFRSF14 HVEM;
    TNFRSF17 BCMA; TNFRSF8 CD30; TNFSF13B BAFF; TP53 P53; VEGFA VEGF
"""


def other_names(genes: Iterable[str]) -> dict[str, list[str]]:
    """The `genes` that each alias, or each part of a name such as ``BCL6|604``, stands for.

    >>> other_names(["MME", "LMO2|4005"])
    {'CALLA': ['MME'], 'CD10': ['MME'], '4005': ['LMO2|4005'], 'LMO2': ['LMO2|4005']}
    """
    families = [entry.split() for entry in ALIASES.split(";")]
    # An alias can be another gene's symbol, as MUM1 was, so only renamings work both ways.
    families += [[*pair] for pair in RENAMED.items()] + [[new, old] for old, new in RENAMED.items()]
    relatives = {family[0]: family for family in families}
    found: dict[str, list[str]] = {}
    for gene in dict.fromkeys(genes):
        names = {name for part in name_parts(gene) for name in relatives.get(part, [part])}
        for name in sorted(names - {gene.upper()}):
            found.setdefault(name, []).append(gene)
    return found
