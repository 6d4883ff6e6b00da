name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: Build, lint and test (Kubernetes from ${{ matrix.source }})
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        source: [modules, conda] # 1.37 and 1.34
    env:
      BROOD_KUBE_SOURCE: ${{ matrix.source }}
    steps:
    - uses: actions/checkout@v4
      with: {fetch-depth: 0} # make test-upgrade builds the last release
    - uses: actions/setup-go@v5
      with: {go-version: "1.26", cache-dependency-path: "**/go.sum"}
    - uses: mamba-org/setup-micromamba@v2
      with: {micromamba-binary-path: /usr/local/bin/micromamba}
    - uses: actions/cache@v4
      with:
        path: ~/.cache/brood
        key: servers-${{ matrix.source }}-${{ hashFiles('test/servers/go.sum') }}
    - run: bash .ci/run

  e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with: {go-version: "1.26", cache-dependency-path: "**/go.sum"}
    - uses: helm/kind-action@v1
      with: {cluster_name: brood}
    - run: make image
    - run: kind load docker-image brood:dev --name brood
    - run: make e2e KUBECONFIG="$HOME/.kube/config"

  dist:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-go@v5
      with: {go-version: "1.26", cache-dependency-path: "**/go.sum"}
    - uses: mamba-org/setup-micromamba@v2
      with: {micromamba-binary-path: /usr/local/bin/micromamba}
    - if: github.ref_type != 'tag'
      run: make test-dist PLATFORMS=linux/amd64
    - if: github.ref_type == 'tag'
      run: make test-dist VERSION="$GITHUB_REF_NAME" IMAGE="brood:$GITHUB_REF_NAME"
    - if: github.ref_type == 'tag'
      uses: actions/upload-artifact@v4
      with: {name: dist, path: dist}
