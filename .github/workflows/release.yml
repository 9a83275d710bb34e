# Builds the addons on each platform, and publishes every package with all of them. Started by hand, it publishes nothing.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  addons:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux on offer, since an addon needs a C library as new as the one that it was built with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    env:
      MACOSX_DEPLOYMENT_TARGET: '13.0'
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: npm run build
      - run: node tools/prebuilds.js
      - run: node bin.js doctor
      - run: node bin.js test --device wasm
      - uses: actions/upload-artifact@v4
        with:
          name: prebuilds-${{ matrix.os }}
          path: packages/*/prebuilds
          if-no-files-found: error

  publish:
    needs: addons
    runs-on: ubuntu-22.04
    permissions:
      contents: read
      id-token: write
    env:
      # The addons are those of the jobs above.
      SQUALL_ADDONS: none
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - run: npm run build
      - uses: actions/download-artifact@v4
        with:
          pattern: prebuilds-*
          merge-multiple: true
          path: packages
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
          DRY_RUN: ${{ github.event_name != 'push' }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm pkg set "repository.type=git" "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" --workspaces --include-workspace-root
          # A registry has the packages that a tarball or a git URL must carry.
          npm pkg delete bundleDependencies
          names=$(npm query '.workspace:not([private])' | node -p 'JSON.parse(fs.readFileSync(0)).map(({ name }) => name).join(" ")')
          for name in $names; do npm publish --workspace "$name" --provenance --dry-run="$DRY_RUN"; done
          npm publish --provenance --dry-run="$DRY_RUN"
