# Tools and the small test model are kept here between runs.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/feint-dev
RUFF := $(CACHE)/venv/bin/ruff

.PHONY: build test lint bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/feint ./cmd/feint

# One package at a time, since a real model crawls while anything else has the cores.
test: lint
	FEINT_TEST_HOME=$(CACHE)/home go test -race -p 1 -timeout 15m ./...

lint: $(RUFF)
	go tool -modfile=tools/lint.mod golangci-lint run
	go mod tidy -diff
	CGO_ENABLED=0 GOOS=windows go vet ./...
	$(RUFF) check
	$(RUFF) format --check

$(RUFF):
	python3 -m venv $(CACHE)/venv
	$(CACHE)/venv/bin/pip install --quiet ruff==0.17.8

bench: build
	go run ./bench/overhead bin/feint
