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
