# Off until the repository variable SITE_REPOSITORY is set: see docs/site.md.
name: Publish the students' site

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  publish:
    if: vars.SITE_REPOSITORY != '' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency: site
    env:
      SITE_REPOSITORY: ${{ vars.SITE_REPOSITORY }}
      SITE_ASSIGNMENTS: ${{ vars.SITE_ASSIGNMENTS }}
      SITE_URL: ${{ vars.SITE_URL }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # A course made by `autograder init` carries the grader that made it, as a wheel.
      - name: Install the grader
        run: python -m pip install --constraint constraints.txt "$(ls .github/*.whl 2>/dev/null || echo .)"
      - name: Write the site
        run: |
          if [[ ! $SITE_REPOSITORY =~ ^[[:alnum:]_-]+/[[:alnum:]_.-]+$ ]]; then
            echo "::error::Set SITE_REPOSITORY to NAME/REPOSITORY, with nothing before or after."
            exit 1
          fi
          if [[ ${SITE_REPOSITORY,,} == "${GITHUB_REPOSITORY,,}" ]]; then
            echo "::error::This repository holds the solutions. Name another in SITE_REPOSITORY."
            exit 1
          fi
          read -ra assignments <<< "${SITE_ASSIGNMENTS//[,$'\r\n']/ }"
          autograder site -o "$RUNNER_TEMP/site" \
            --url "${SITE_URL:-https://${SITE_REPOSITORY%/*}.github.io/${SITE_REPOSITORY#*/}/}" \
            --github "https://github.com/$SITE_REPOSITORY/tree/course-site" \
            -- "${assignments[@]}"
      # The site becomes a new repository outside this one, so none of this one's history goes too.
      - name: Publish it
        env:
          SITE_TOKEN: ${{ secrets.SITE_TOKEN }}
        run: |
          if [[ -z $SITE_TOKEN ]]; then
            echo "::error::Add the secret SITE_TOKEN, as docs/site.md describes."
            exit 1
          fi
          cd "$RUNNER_TEMP/site"
          git init --quiet --initial-branch course-site
          git add --all
          git -c user.name="Course site" -c user.email=site@example.invalid commit --quiet -m "Publish the site"
          git push --force "https://x-access-token:$SITE_TOKEN@github.com/$SITE_REPOSITORY.git" course-site
