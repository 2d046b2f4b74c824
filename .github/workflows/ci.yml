name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last is `python3`, for the pinned libraries. The newest runs the unpinned ones.
          python-version: |
            3.x
            3.14
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run

  # The steps of docs/install.md. This job has not been run yet.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: macos-latest, bin: .venv/bin}
          - {os: windows-latest, bin: .venv/Scripts}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - if: runner.os == 'macOS'
        run: |
          brew install libomp
          make install
      - if: runner.os == 'Windows'
        run: |
          python -m venv .venv
          .venv\Scripts\python -m pip install --constraint constraints.txt --editable ".[dev]"
      - run: ${{ matrix.bin }}/adworlds analyze example --out advice
      - run: ${{ matrix.bin }}/adworlds reproduce --quick --out build --against results
      - run: ${{ matrix.bin }}/adworlds paper build
      - run: ${{ matrix.bin }}/pytest -q -n auto
