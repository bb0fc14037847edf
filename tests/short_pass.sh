#!/usr/bin/env bash
# Runs the tests and operations briefly, on whichever back ends this build has.
# Usage: short_pass.sh WIRELAP
set -euo pipefail

check() {
  local table
  table=$(timeout 300 "$wirelap" run "$@" --samples 1 --iterations 2 --warmup 0)
  tail -n 2 <<<"$table"
  [[ $table == *" 0 failed. Data verified in "* ]]
}

wirelap=$1
check latency flood overlap --op send,ssend,exchange,put,get,atomics,collectives --algorithm native,portable \
  --sizes 0,8,100000 --work 5us --polls 1 --strict
check latency flood overlap --op all --persistent --sizes 8,100000 --work 5us
check flood --op send,put --sizes 4M --bidirectional --wait native --completion local --strict
check stress datatype bsp links --sizes 8,1M --max-h 2 -n 3
check congestion -n 4 --load-size 1K
