name: Try the real downloads, each Python and Firefox

# The tests reach no outside host, so only this job learns that an address or a package has gone.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  data:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install -c constraints.txt -e ".[book]"
      - name: Fetch every pinned file, with no cache and no mirror
        run: lymphlib fetch
      - name: Run the papers' own cohorts from GEO
        run: lymphlib build --geo --strict
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: book-with-geo
          path: |
            _build/html
            _build/claims.csv

  firefox:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make firefox

  pins:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install -c constraints.txt -e ".[lab,dev]"
