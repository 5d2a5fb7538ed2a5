#!/bin/sh
# Runs the arena in a network namespace that has only loopback, so that no peer can phone home.
#
#   run.sh cost TOOL...    CPU and memory, on an instant agent
#   run.sh TOOL...         breaks per call, on the model that "feint demo" has set up; the arguments are arena.py's
set -eu
if [ -z "${ARENA_ISOLATED:-}" ]; then
	ARENA_ISOLATED=1 exec unshare --map-root-user --net "$0" "$@"
fi
ip link set lo up
if [ "$1" = cost ]; then
	shift
	exec python3 "$(dirname "$0")/cost.py" "$@"
fi

cache=${FEINT_HOME:-$HOME/.feint}/cache
PATH=$PATH:$cache/ollama/bin
export OLLAMA_HOST=127.0.0.1:11434 OLLAMA_MODELS="$cache/models" OLLAMA_NO_CLOUD=1 OLLAMA_NOPRUNE=1 OLLAMA_KEEP_ALIVE=-1
HOME=$cache ollama serve >"$cache/arena.log" 2>&1 &
trap 'kill $!' EXIT
until models=$(ollama list 2>/dev/null); do sleep 0.2; done
model=$(echo "$models" | grep -o '^[^ ]*1.7b-instruct:tools[^ ]*' | head -n 1)

python3 "$(dirname "$0")/arena.py" --ollama "http://$OLLAMA_HOST" --model "$model" --cache "$cache/arena" "$@"
