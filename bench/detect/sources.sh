#!/usr/bin/env bash
# Scores the detector on each public source, with weights that were trained without that source.
#
#   bench/detect/sources.sh path/to/feint DATA
#
# DATA has train/*.jsonl and dev/*.jsonl, as docs/detector.md lists them. Nothing in dev is ever trained on.
set -euo pipefail
feint=$1 data=$2 work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
for source in 'gandalf|mosscap' 'deepset|awesome' 'bipia|llmail|selfinstruct' 'agentdojo|extraction|arena' 'oasst'; do
	mapfile -t kept < <(printf '%s\n' "$data"/train/*.jsonl | grep -Ev "($source)[^/]*$")
	mapfile -t left < <(printf '%s\n' "$data"/*/*.jsonl | grep -E "($source)[^/]*$")
	"$feint" detect train --fresh -o "$work/weights" "${kept[@]}"
	"$feint" detect measure --weights "$work/weights" "${left[@]}"
done
echo "The shipped weights, on dev:"
"$feint" detect measure "$data"/dev/*.jsonl
