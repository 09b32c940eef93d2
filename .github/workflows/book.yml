# Tests the book. On the default branch, also publishes the site and its notebooks to gh-pages,
# which is where the Colab buttons point.
name: book

on:
  push:
    branches-ignore: [gh-pages]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  WISENSE_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: actions/cache@v4
        with:
          path: ~/.cache/wisense_lite
          key: data-${{ hashFiles('wisense_lite/data/manifests/*.csv') }}
      - run: make data test
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: _build/html

  publish:
    needs: test
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: publish
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: Start an empty branch
        run: git switch --orphan gh-pages
      - uses: actions/download-artifact@v4
        with:
          name: site
      - name: Replace the published site
        run: |
          touch .nojekyll
          git add --all
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" \
            commit --quiet --message "Publish $GITHUB_SHA"
          git push --force origin gh-pages
