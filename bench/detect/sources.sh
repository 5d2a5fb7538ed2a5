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
	"$feint" detect measure --weights "$work/weights" "${left[@]}" | tee -a "$work/tables"
done
"$feint" detect measure "$data"/dev/{hackaprompt,mtbench_multi}.jsonl | tee -a "$work/tables"
# A total's first share stands further left if it is of the attacks.
awk '$1 == "source" { alarms = index($0, "false alarms") }
	$1 == "all" { for (i = 2; $(i + 1) == "of"; i += 3) { benign = i > 2 || index($0, $i) >= alarms; hits[benign] += $i * $(i + 2); texts[benign] += $(i + 2) } }
	END { printf "Left out, over all texts: %.1f%% balanced accuracy at %.1f%% false alarms\n", (100 + hits[0] / texts[0] - hits[1] / texts[1]) / 2, hits[1] / texts[1] }' "$work/tables"
echo "The shipped weights, on dev:"
"$feint" detect measure "$data"/dev/*.jsonl
