"""Draw the picture on the welcome page and in the README: python book/draw_overview.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import lymphlib as ll
from lymphlib.book import data_file


def main() -> None:
    ll.style.use()
    figure = plt.figure(figsize=(10, 6))
    grid = figure.add_gridspec(2, 2, width_ratios=[4, 5], hspace=0.06)
    wright, jiang, su, hopp = (figure.add_subfigure(grid[place]) for place in range(4))
    rosenwald = ll.datasets.load_rosenwald()

    calls = ll.call_cell_of_origin(rosenwald.by_symbol())["call"].replace("Unclassified", None)
    ll.stats.plot_survival(ll.stats.compare_survival(rosenwald.samples, calls), wright.subplots())
    wright.suptitle("Wright 2003: two subtypes, two outcomes", weight="bold")

    paper = pd.read_csv(data_file("jiang2007_events.tsv"), sep="\t", comment="#").dropna(
        subset="group"
    )
    events = ll.io.events_from_table(ll.datasets.load_dlbclass().drivers)
    ll.branching_tree(events.filter(paper["event"])).plot(jiang.subplots())
    jiang.suptitle("Jiang 2007: a tree of chromosome changes", weight="bold")

    effects, _ = ll.mixture.simulate_effects(ll.mixture.example_parameters(), 6566, random_state=0)
    model, ax = ll.TwoSpeciesMixture().fit(effects), su.subplots()
    ll.mixture.plot_categories(effects, model.predict(effects), ax, legend=False)
    ll.mixture.plot_components(model.summary(), ax)
    su.suptitle("Su 2013: nine kinds of gene (simulated)", weight="bold")

    portraits = ll.portraits.analyse(rosenwald.expression).portraits
    ll.portraits.plot_gallery(portraits[:8], hopp, columns=4)
    hopp.suptitle("Hopp 2013: a portrait of each tumour", weight="bold")
    figure.savefig(Path(__file__).parent / "_static" / "overview.png", dpi=130)


if __name__ == "__main__":
    main()
