name: Check the course

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # A course made by `autograder init` carries the grader that made it, as a wheel.
      - name: Install the grader
        run: python -m pip install --constraint constraints.txt "$(ls .github/*.whl 2>/dev/null || echo .)"
      - name: Check lessons, solutions, tests and the release
        run: autograder check
