#!/usr/bin/env bash
# Runs the tests and operations briefly, on whichever back ends this build has.
# Usage: short_pass.sh WIRELAP [OPTION...]. A script of support/hosts.sh may source it, and then it
# runs between two hosts. ATOMICS names those that the back end has at every size, if not all.
set -euo pipefail

# Usage: [ranks=N] check ARGUMENTS_OF_RUN...
check() {
  local table run=(timeout 300 "$wirelap" run "$@" "${options[@]}" --samples 1 --iterations 2 --warmup 0)
  if [[ -v HOST_COUNT ]]; then
    table=$(RANKS_PER_HOST=$(((${ranks:-2} + 1) / 2)) across "${run[@]}")
    [[ $table == *" ranks on 2 hosts"* ]]
  else
    table=$("${run[@]}" -n "${ranks:-2}")
  fi
  tail -n 2 <<<"$table"
  [[ $table == *" 0 failed. Data verified in "* ]]
}

wirelap=$1
options=("${@:2}")
check latency flood overlap --op "send,ssend,exchange,put,get,${ATOMICS:-atomics},collectives" --algorithm native,portable \
  --sizes 0,8,100000 --work 5us --polls 1 --strict
check latency flood overlap --op all --persistent --sizes 8,100000 --work 5us
check latency --op bcast,allreduce,barrier --sizes 8,100000 --start clock --skew 5us --strict
check flood --op send,put --sizes 4M --bidirectional --wait native --completion local --strict
check step --shape halo-corners,sweep,incast --sizes 100000 --allreduce 8 --work 5us --polls 1 --strict
ranks=3 check stress datatype bsp links --sizes 8,1M --max-h 2
ranks=4 check congestion --load-size 1K
