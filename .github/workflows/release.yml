name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: 0

jobs:
  pack:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs the glibc that it was built with, or a later one.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask dist
      - name: Install the wheel and the tarball
        run: |
          python -m pip install dist/*.whl
          python -c "import deskhand; print(deskhand.find_binary())"
          deskhand --version
          mkdir "$RUNNER_TEMP/npm" && cp dist/*.tgz "$RUNNER_TEMP/npm" && cd "$RUNNER_TEMP/npm"
          npm install --prefix . ./*.tgz
          npx --no -- deskhand --version
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$(deskhand --version)" = "deskhand ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*

  draft:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum deskhand-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes deskhand-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
