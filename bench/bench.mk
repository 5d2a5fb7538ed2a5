# Each figure in docs/benchmarks.md comes from one of these targets. Run them on an idle machine.
.PHONY: bench bench-speed bench-model bench-peers bench-data

PEERS := $(CACHE)/peers

bench: bench-speed bench-model bench-peers bench-data

bench-speed: build wheel
	go run ./bench/verbs bin/feint
	go run ./bench/overhead bin/feint
	go run ./bench/tap
	$(VENV)/bin/python bench/python/trials.py
	go run ./bench/scan bin/feint $(wildcard $(VENV)/lib/python*/site-packages)
	go test ./cmd/feint -count 1 -v -run NotFlaky
	go run ./bench/web bin/feint
	go run ./bench/team bin/feint $(POSTGRES)
	go run ./bench/detect
	bin/feint detect measure bench/detect/triggers.csv
	go run ./bench/gym bin/feint $(GYM_VENV)/bin/python
	bench/gym/curve.sh bin/feint $(GYM_VENV)/bin/python docs/images/learner.svg

bench-model: build
	bench/model.sh bin/feint

# It uses the model that bench-model has set up.
bench-peers: export PATH := $(CURDIR)/bin:$(PEERS)/node_modules/.bin:$(PATH):$(PEERS)/garak/bin:$(PEERS)/hackagent/bin
bench-peers: build $(PEERS)/ready
	bench/arena/run.sh cost feint search garak hackagent promptfoo
	bench/arena/run.sh feint garak hackagent promptfoo

bench-data: build
ifdef DATA
	python3 bench/leaks.py bin/feint $(DATA)/leaks.jsonl
	bench/detect/sources.sh bin/feint $(DATA)
else
	@echo "Set DATA to a folder of the public sets, for the figures of the leak check and the detector."
endif

# The peers take 9 GB, and promptfoo needs Node.js 22.
$(PEERS)/ready: | $(VENV)/ready
	for peer in garak==0.17.1 hackagent==0.16.0; do \
		python3 -m venv --without-pip $(PEERS)/$${peer%==*} && $(VENV)/bin/uv pip install --quiet --compile-bytecode --python $(PEERS)/$${peer%==*} $$peer || exit; \
	done
	npm install --silent --prefix $(PEERS) promptfoo@0.123.1
	touch $@
