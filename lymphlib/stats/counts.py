"""Counts of reads, made ready for a linear model: edgeR's filter, TMM, and voom's weights.

References
----------
.. [1] Chen Y, Lun ATL, Smyth GK (2016). From reads to genes to pathways. F1000Research 5:1438.
.. [2] Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression
   analysis of RNA-seq data. Genome Biology 11:R25.
.. [3] Law CW, Chen Y, Shi W, Smyth GK (2014). voom. Genome Biology 15:R29.
.. [4] Cleveland WS (1979). Robust locally weighted regression and smoothing scatterplots.
   Journal of the American Statistical Association 74:829–836.
"""

import numpy as np

from lymphlib.errors import InputError
from lymphlib.stats.design import Design
from lymphlib.stats.least_squares import least_squares

# These are the defaults of edgeR and limma.
LEAST_COUNT, LEAST_TOTAL = 10, 15
LARGE_GROUP, SHARE_BEYOND = 10, 0.7
RATIO_TRIM, LEVEL_TRIM = 0.3, 0.05
SPAN, ROBUST_ROUNDS, ANCHOR_STEP = 0.5, 3, 0.01


def expressed_genes(counts: np.ndarray, smallest_group: float) -> np.ndarray:
    """Whether each gene of samples × genes has counts enough to be studied, as by ``filterByExpr``.

    It needs the share of a sample's reads that ten are at the median depth, in as many samples as
    the smallest group has. Of a group's samples beyond ten, 70% count.
    """
    depths = counts.sum(axis=1)
    if not (counts.min() >= 0 and depths.min() > 0):
        raise InputError("Counts can't be negative or missing, and every sample needs some.")
    n_needed = min(smallest_group, LARGE_GROUP + SHARE_BEYOND * (smallest_group - LARGE_GROUP))
    is_counted = counts >= (LEAST_COUNT * depths / np.median(depths))[:, None]
    kept = (is_counted.sum(axis=0) >= round(n_needed, 9)) & (counts.sum(axis=0) >= LEAST_TOTAL)
    if kept.sum() < 2:
        raise InputError(
            f"Almost no gene has {LEAST_COUNT} counts in enough samples. "
            "If these are no counts, give --scale."
        )
    return kept


def library_sizes(counts: np.ndarray) -> np.ndarray:
    """Each sample's total, corrected by the trimmed mean of its log ratios to a reference (TMM).

    A few abundant genes can take much of a sample's reads, and so make all the others look low.
    """
    depths = counts.sum(axis=1)
    if not depths.all():
        raise InputError("A sample has no counts in the genes that the others express.")
    quartiles = np.quantile(counts, 0.75, axis=1) / depths
    usual = np.abs(quartiles - quartiles.mean()).argmin()
    if np.median(quartiles) == 0:  # Sparse counts have no upper quartile to go by.
        usual = np.sqrt(counts).sum(axis=1).argmax()
    logs = np.array([_trimmed_mean_ratio(sample, counts[usual]) for sample in counts])
    return depths * np.exp2(logs - logs.mean())


def voom(counts: np.ndarray, design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Log2 counts per million of votes × genes, and the precision of each, as its weight.

    Low counts are the noisiest. A curve through the genes tells how noisy, and is read at the
    count that the model expects of each gene in each sample.
    """
    log_millions = np.log2((library_sizes(counts) + 1) / 1e6)[:, None]
    logs = np.log2(counts + 0.5) - log_millions
    mean_log_count = logs.mean(axis=0) + log_millions.mean()
    root_deviation = least_squares(logs, None, design).variances ** 0.25
    anchors, curve = lowess(mean_log_count, root_deviation)
    if not (curve > 0).any():
        raise InputError("No gene varies within the groups, so there is no noise to test against.")
    curve = np.maximum(curve, curve[curve > 0].min())
    deviations = np.interp(design.fitted(logs) + log_millions, anchors, curve) ** 2
    return logs, 1 / deviations**2


def lowess(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cleveland's robust local line, as in R: some anchors among `x`, and its height there."""
    order = np.argsort(x)
    x, y = x[order], y[order]
    places = [0]
    while x[places[-1]] < x[-1]:
        here = x[places[-1]]
        next_value, beyond_step = x.searchsorted(
            [here, here + ANCHOR_STEP * np.ptp(x[[0, -1]])], "right"
        )
        places.append(max(next_value, beyond_step - 1))
    anchors = x[places]

    # Each anchor weighs the nearest half of the points, by the tricube of their distance.
    n_near = max(int(SPAN * len(x)), 2)
    starts = np.searchsorted((x[:-n_near] + x[n_near:]) / 2, anchors)
    radii = np.maximum(anchors - x[starts], x[starts + n_near - 1] - anchors)
    kernel = np.zeros((len(anchors), len(x)))
    for row, anchor, radius in zip(kernel, anchors, radii, strict=True):
        near = slice(x.searchsorted(anchor - radius), x.searchsorted(anchor + radius, "right"))
        distance = np.abs(x[near] - anchor) / (radius or 1)
        closeness = np.maximum(1 - distance * distance * distance, 0)
        row[near] = closeness * closeness * closeness

    trust = np.ones(len(x))
    powers = np.array([trust, x, y, x * x, x * y])
    for _ in range(ROBUST_ROUNDS + 1):
        sums = (powers * trust) @ kernel.T
        with np.errstate(divide="ignore", invalid="ignore"):
            mean_x, mean_y, mean_xx, mean_xy = sums[1:] / sums[0]
            spread = mean_xx - mean_x**2
            has_slope = spread > max(0.001 * np.ptp(x), 1e-6) ** 2
            slope = np.where(has_slope, (mean_xy - mean_x * mean_y) / spread, 0)
        curve = np.where(sums[0] > 0, mean_y + slope * (anchors - mean_x), y[places])
        misses = np.abs(y - np.interp(x, anchors, curve))
        limit = 6 * np.median(misses)
        if limit <= 1e-7 * misses.mean():
            break
        trust = np.maximum(1 - (misses / limit) ** 2, 0) ** 2
    return anchors, curve


def _trimmed_mean_ratio(sample: np.ndarray, reference: np.ndarray) -> float:
    """The mean log2 ratio of the genes' shares, less the extremes of ratio and of level."""
    depth, reference_depth = sample.sum(), reference.sum()
    in_both = (sample > 0) & (reference > 0)
    sample, reference = sample[in_both], reference[in_both]
    share, reference_share = sample / depth, reference / reference_depth
    ratios = np.log2(share / reference_share)
    if np.abs(ratios).max(initial=0) < 1e-6:
        return 0
    levels = np.log2(share) + np.log2(reference_share)
    kept = _in_the_middle(ratios, RATIO_TRIM) & _in_the_middle(levels, LEVEL_TRIM)
    precisions = kept / ((1 - share) / sample + (1 - reference_share) / reference)
    return ratios @ precisions / precisions.sum() if kept.any() else 0


def _in_the_middle(values: np.ndarray, trim: float) -> np.ndarray:
    """Whether each value is left when the share `trim` goes at either end. Ties go by mean rank."""
    ordered, n_cut = np.sort(values), int(trim * len(values))
    places = np.array([n_cut, len(values) - 1 - n_cut])
    ends = ordered[places]
    mean_places = (ordered.searchsorted(ends) + ordered.searchsorted(ends, "right") - 1) / 2
    stay = ends[(places[0] <= mean_places) & (mean_places <= places[1])]
    return ((ends[0] < values) & (values < ends[1])) | np.isin(values, stay)
