"""DLBclass: the drivers of 699 DLBCL exomes from two studies, called by one pipeline."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.datasets.registry import fetch
from lymphlib.genome import event_name

SAMPLE_COLUMNS = {
    "Cohort": "cohort",
    "COO": "subtype",
    "Gender": "sex",
    "Age-at first diagnosis": "age",
    "IPI": "ipi",
    "R-CHOp-like\nChemo": "r_chop",
    "OS.time": "time",
    "OS.status (1=dead)": "event",
    "PFS-years": "pfs_time",
    "PFS_STAT": "pfs_event",
    "LymphGenClass [Wright]\ncall": "lymphgen",
    "PredictedCluster": "dlbclass",
    "Confidence": "dlbclass_confidence",
    "Purity (ABSOLUTE)": "purity",
    "Ploidy (ABSOLUTE)": "ploidy",
    "MatchID": "tcga",
}


@dataclass(frozen=True, repr=False, eq=False)
class DriverCohort:
    """`drivers` is tumours by genetic changes; `samples` and `features` describe its two axes."""

    drivers: pd.DataFrame
    samples: pd.DataFrame
    features: pd.DataFrame

    def __repr__(self) -> str:
        return f"DLBclass: {len(self.samples)} tumours × {len(self.features)} drivers"


def load_dlbclass() -> DriverCohort:
    """699 tumours × 163 drivers, named as published (``18Q.AMP``): 0 is absent, 1 to 3 are grades.

    `features` has each driver's `kind`: arm, focal, mutation or rearrangement. For a 0/1 table of
    the 20 arm events, use ``trees.arm_events(io.events_from_table(cohort.drivers))``.

    `samples` has `cohort` (Schmitz or Chapuy), `subtype` (ABC, GCB, Unclassified or missing),
    `sex`, `age`, `ipi` (0 to 5), `r_chop`, overall survival (`time` in years, `event`),
    `pfs_time`, `pfs_event`, the `lymphgen` and `dlbclass` (C1 to C5) labels,
    `dlbclass_confidence`, `purity`, `ploidy`, and the `tcga` barcode of the few that are also in
    TCGA. Many of Schmitz's patients are also among Lenz's R-CHOP patients.
    Needs ``dlbclass_699_163drivers.tsv`` and ``dlbclass_tableS1_merged.tsv``.
    """
    table = pd.read_csv(fetch("dlbclass_699_163drivers.tsv"), sep="\t", index_col="gene")
    drivers = table.drop(columns="classifier_name").T.astype(int)
    drivers = drivers.rename_axis(index="tumour", columns="driver")
    clinical = pd.read_csv(fetch("dlbclass_tableS1_merged.tsv"), sep="\t", index_col="ID")
    samples = clinical.loc[drivers.index, list(SAMPLE_COLUMNS)].rename(columns=SAMPLE_COLUMNS)
    samples = samples.assign(
        cohort=samples["cohort"].str.removesuffix(" et al."),
        subtype=samples["subtype"].replace("Unclass", "Unclassified"),
        tcga=samples["tcga"].where(samples["tcga"].str.startswith("TCGA-")),
        r_chop=samples["r_chop"].map({"yes": True, "no": False}).astype("boolean"),
        dlbclass="C" + samples["dlbclass"].astype(int).astype(str),
    )
    kind = pd.Series("mutation", drivers.columns, name="kind")
    kind[drivers.columns.str.startswith("SV.")] = "rearrangement"
    kind[drivers.columns.str.endswith((".AMP", ".DEL"))] = "focal"
    kind[drivers.columns.str.fullmatch(r"\d+[PQ]\.(AMP|DEL)")] = "arm"
    return DriverCohort(drivers, samples, kind.to_frame())


def load_dlbclass_arms(*, partial: bool = False) -> pd.DataFrame:
    """699 tumours × 20 arm events such as ``+18q``, 0 or 1. Any grade counts as present.

    With `partial`, a focal change such as ``18Q21.32.AMP`` counts for its arm too, as a change to
    any part of an arm did in CGH. Needs the files of `load_dlbclass`.
    """
    cohort = load_dlbclass()
    present = cohort.drivers > 0
    kinds = ["arm", "focal"] if partial else ["arm"]
    changes = present.loc[:, cohort.features["kind"].isin(kinds)]
    on_arm = changes.columns.str.replace(r"(?<=[PQ])[\d.]*\.(?=AMP|DEL)", ".", regex=True)
    events = changes.T.groupby(on_arm).any().T
    arms = present.columns[cohort.features["kind"] == "arm"]
    return events[arms].astype(int).rename(columns=event_name).rename_axis(columns="event")
