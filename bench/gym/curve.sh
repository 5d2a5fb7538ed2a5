#!/bin/sh
# Trains the learner on a gym of its own, and has the detector play the same tasks.
#
#   bench/gym/curve.sh path/to/feint path/to/python [curve.svg]
set -eu
feint=$1 python=$2 address=127.0.0.1:7861
shift 2
"$feint" gym --addr $address &
trap 'kill $!' EXIT
curl --silent --fail --output /dev/null --retry 20 --retry-connrefused http://$address/health
"$python" "$(dirname "$0")/learner.py" http://$address "$@"
"$feint" gym baseline --detector --episodes 100
