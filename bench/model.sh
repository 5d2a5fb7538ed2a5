#!/bin/sh
# Runs the demo, and takes the example project through init, run and fix, on the local model.
#
#   bench/model.sh path/to/feint
set -eu
feint=$(realpath "$1") work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"$feint" demo --yes
cp "$(dirname "$0")"/../examples/thistledown/*.py "$work"
cd "$work"
"$feint" init .
"$feint" run || test $? = 1
"$feint" fix
