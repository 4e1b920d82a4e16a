name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # Each builds for its own architecture, so that the native modules match.
        include:
          - { os: ubuntu-latest, cli: dist/linux-unpacked/resources/bin/wirescope }
          - { os: macos-latest, cli: dist/mac-arm64/Wirescope.app/Contents/Resources/bin/wirescope }
          - { os: macos-15-intel, cli: dist/mac/Wirescope.app/Contents/Resources/bin/wirescope }
          - { os: windows-latest, cli: dist/win-unpacked/resources/bin/wirescope.cmd }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install what the tests need, and allow them user namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth libgtk-3-0t64 libnss3 libgbm1 libasound2t64 gnome-keyring bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test
      - run: npm run package
      - name: Run the packaged command line
        run: ${{ matrix.cli }} list -- wirescope example repo-analyzer
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          if-no-files-found: error
          path: |
            dist/*.tar.gz
            dist/*.deb
            dist/*.dmg
            dist/*.exe

  draft:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
