GO             ?= go
GOLANGCI_LINT  ?= golangci-lint
CONTROLLER_GEN ?= $(GO) run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0

# Each integration package starts a control plane, so few run at once.
JOBS      ?= 2
PACKAGES  ?= ./...
TESTFLAGS ?=

# The race detector needs cgo.
RACE = $(shell [ "$$($(GO) env CGO_ENABLED)" = 1 ] && command -v $$($(GO) env CC) >/dev/null && echo -race)

.DEFAULT_GOAL := help

.PHONY: help
help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/brood and bin/kubectl-brood
	$(GO) build -ldflags "-X brood.dev/brood/cmd/internal/version.stamped=$(VERSION)" -o bin/ ./cmd/...

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# Where the archives will be published, which the krew manifest must say.
DIST_URL  ?= https://downloads.example/brood/$(VERSION)

.PHONY: dist
dist: ## Build archives for PLATFORMS, install.yaml, the chart and a krew manifest into dist/
	$(GO) -C test run ./cmd/dist -version "$(VERSION)" -image "$(IMAGE)" -url "$(DIST_URL)" -platforms "$(PLATFORMS)"

.PHONY: test-dist
test-dist: dist build ## Use the archive, go install and the library as a user would
	BROOD_BIN_DIR="$(CURDIR)/bin" $(GO) -C test test -count=1 -timeout 30m $(TESTFLAGS) ./install -version="$(VERSION)"

.PHONY: generate
generate: ## Regenerate deep copies, deploy/crds and docs/reference.md from the API types
	$(CONTROLLER_GEN) object crd paths=./reconcile/api/... output:crd:dir=deploy/crds
	$(GO) -C test run ./cmd/reference > docs/reference.md

# A cache that checkouts share would replay findings under the paths of another, whose nolint comments may be out of reach.
.PHONY: lint
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: ## Run golangci-lint on the product and the tests
	$(GOLANGCI_LINT) run ./...
	cd test && $(GOLANGCI_LINT) run ./...

.PHONY: servers
servers: ## Fetch or build etcd, Kubernetes and promtool into the user's cache
	$(GO) -C test run ./cmd/servers

.PHONY: test
test: test-unit test-integration ## Run the unit and integration tests

.PHONY: test-unit
test-unit: ## Run the unit tests with the race detector
	@[ -n "$(RACE)" ] || echo "No C compiler, or cgo is off: testing without the race detector."
	$(GO) test $(RACE) $(TESTFLAGS) ./...

FUZZTIME ?= 30s

# `go test -fuzz` takes one target at a time. An input that fails is saved in the package's testdata.
# By default it would spend up to a minute on shrinking each new input, and so hardly fuzz.
.PHONY: fuzz
fuzz: ## Run every fuzz target in turn, each for FUZZTIME
	@set -e; dirs=$$($(GO) list -f '{{.Dir}}' ./...); echo "$$dirs" | while read -r dir; do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' "$$dir"/*.go); do \
			echo "$$target in $$dir"; \
			$(GO) -C "$$dir" test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $(TESTFLAGS); \
		done; \
	done

.PHONY: test-integration
test-integration: build servers ## Test the real binaries on a real control plane
	BROOD_BIN_DIR="$(CURDIR)/bin" $(GO) -C test test -count=1 -p $(JOBS) -timeout 30m $(TESTFLAGS) $(PACKAGES)

RELEASE ?= d62f8a2

.PHONY: test-upgrade
test-upgrade: build servers ## Kill the commit RELEASE amid its work, and have this build finish it
	BROOD_BIN_DIR="$(CURDIR)/bin" $(GO) -C test test -count=1 -timeout 30m $(TESTFLAGS) ./upgrade -release=$(RELEASE)

# Not `go run`, which would not wait for the demo to clean up after Ctrl-C.
.PHONY: bin/demo
bin/demo:
	$(GO) -C test build -o ../bin/demo ./cmd/demo

.PHONY: demo
demo: build bin/demo ## Watch Brood work on a throw-away local cluster
	@bin/demo

.PHONY: demo-up
demo-up: build bin/demo ## The same, and keep the cluster up for kubectl until Ctrl-C
	@bin/demo --stay

# For example: make bench BENCHFLAGS='--scenarios=standard,large,noisy,declared'. --help lists the flags.
.PHONY: bench
bench: build ## Measure Brood against its baselines, on Linux; takes BENCHFLAGS
	$(GO) -C test build -o ../bin/bench/ ./bench/...
	@bin/bench/bench $(BENCHFLAGS)

CONTAINER_TOOL ?= docker
IMAGE          ?= brood:dev
VERSION        ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

.PHONY: image
image: ## Build the container image, by default brood:dev
	$(CONTAINER_TOOL) build --build-arg VERSION=$(VERSION) $(IMAGEFLAGS) -t $(IMAGE) .

# Never the current context of ~/.kube/config: the tests delete Brood's Pods.
# A KUBECONFIG that is merely exported counts only for a cluster of one node.
.PHONY: e2e
e2e: build ## Install and test Brood in the throw-away cluster that KUBECONFIG names
	@[ -n "$(KUBECONFIG)" ] || { echo "Name a throw-away cluster that has the image $(IMAGE): make e2e KUBECONFIG=FILE" >&2; exit 1; }
	cd test && $(GO) test -count=1 -v -timeout 30m $(TESTFLAGS) ./e2e -kubeconfig="$(abspath $(KUBECONFIG))" -image=$(IMAGE) $(if $(filter environment,$(origin KUBECONFIG)),-one-node)

DURATION ?= 15m

.PHONY: soak
soak: build servers ## Inject random faults under steady churn for DURATION
	BROOD_BIN_DIR="$(CURDIR)/bin" $(GO) -C test test -count=1 -v -timeout 0 $(TESTFLAGS) ./soak -duration=$(DURATION) $(if $(SEED),-seed=$(SEED))
