name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    env:
      UGTT_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      UGTT_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: make test
      - run: make check
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/notebooks

  # Colab and Binder open notebooks from a repository, so the students' get a branch.
  notebooks:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: notebooks
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: notebooks
          path: _build/notebooks
      - run: |
          gh auth setup-git
          .github/publish-notebooks _build/notebooks "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}

  deploy:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
