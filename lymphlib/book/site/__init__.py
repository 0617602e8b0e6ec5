"""From the notebooks to the site. Start at `build`."""
