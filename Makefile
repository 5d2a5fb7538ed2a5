# Tools, agent frameworks and the test models are kept here between runs.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/feint-dev
VENV := $(CACHE)/venv
# OpenEnv needs other versions of some packages than the agent frameworks do.
GYM_VENV := $(CACHE)/gym-venv
NODE_MODULES := examples/vercel-ai/node_modules
CHROMIUM ?= $(shell command -v chromium || command -v chromium-browser || command -v google-chrome)
POSTGRES ?= $(dir $(or $(shell command -v initdb),$(lastword $(wildcard /usr/lib/postgresql/*/bin/initdb))))

export PYTHONDONTWRITEBYTECODE := 1

.PHONY: build pages reference test lint wheel release

build:
	CGO_ENABLED=0 go build -trimpath -o bin/feint ./cmd/feint

pages:
	go tool -modfile=tools/templ.mod templ generate

reference:
	go test ./cmd/feint -run TestReference -update

# An archive and a wheel for each platform, in dist/release.
release: $(VENV)/ready
	tools/release.sh $(VENV)

# One package at a time, since a real model crawls while anything else has the cores.
test: lint $(NODE_MODULES)
	@test -n "$(CHROMIUM)" || { echo "The tests need Chromium or Chrome: install one, or set CHROMIUM."; exit 1; }
	@test -n "$(POSTGRES)" || { echo "The tests need PostgreSQL: install it, or set POSTGRES to the folder of its initdb."; exit 1; }
	FEINT_TEST_POSTGRES=$(POSTGRES) FEINT_TEST_HOME=$(CACHE)/home FEINT_TEST_PYTHON=$(VENV)/bin/python FEINT_TEST_BROWSER=$(CHROMIUM) go test -race -p 1 -timeout 15m ./...
	go test ./detect/train
	$(VENV)/bin/pytest -q -p no:cacheprovider
	$(GYM_VENV)/bin/pytest -q -p no:cacheprovider python/gym_tests

lint: wheel
	go tool -modfile=tools/lint.mod golangci-lint run
	go mod tidy -diff
	go tool -modfile=tools/templ.mod templ generate -check
	CGO_ENABLED=0 GOOS=windows go vet ./...
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy --cache-dir $(CACHE)/mypy

# The tests use the package as a user does: installed from its wheel.
wheel: $(VENV)/ready $(GYM_VENV)/ready
	$(VENV)/bin/uv build --quiet --wheel --no-build-isolation --python $(VENV) --out-dir dist
	$(VENV)/bin/uv pip install --quiet --reinstall --python $(VENV) dist/*.whl
	$(VENV)/bin/uv pip install --quiet --reinstall --python $(GYM_VENV) dist/*.whl

$(VENV)/ready: tools/requirements.txt examples/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check uv
	$(VENV)/bin/uv pip install --quiet --compile-bytecode --python $(VENV) -r $<
	touch $@

$(GYM_VENV)/ready: tools/gym-requirements.txt | $(VENV)/ready
	python3 -m venv --without-pip $(GYM_VENV)
	$(VENV)/bin/uv pip install --quiet --python $(GYM_VENV) -r $<
	touch $@

$(NODE_MODULES): examples/vercel-ai/package.json
	cd $(<D) && npm install --silent --no-package-lock
	touch $@

include bench/bench.mk
