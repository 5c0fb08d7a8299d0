# The oldest and the newest supported Python on each system. The real hosts are left to .ci/run.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/dev.py test
      - if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: python scripts/dev.py package
      - if: ${{ !cancelled() && runner.os == 'Linux' && matrix.python == '3.11' }}
        run: python scripts/dev.py lint
