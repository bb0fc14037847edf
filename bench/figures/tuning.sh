#!/usr/bin/env bash
# One launch of the figures for `tune`, for tabulate.sh. `pipeline` needs root, and uses six test hosts.
# Usage: tuning.sh tune|equals|pipeline
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
PATH=$root/build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Usage: figure NAME FORMULA_FOR_AWK LEAST MOST
figure() { printf '%s\t%s\t%s\t%s\n' "$1" "$(awk "BEGIN { print $2 }")" "$3" "$4"; }

seconds_of() {
  local start=$EPOCHREALTIME
  "$@" >output 2>errors
  awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# Usage: launch_each OP SEGMENT ALGORITHM..., as a site does without `tune`.
launch_each() {
  local algorithm
  for algorithm in "${@:3}"; do
    env OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_coll_tuned_$1_algorithm=$algorithm" \
      "OMPI_MCA_coll_tuned_$1_algorithm_segmentsize=$2" \
      timeout 100 wirelap run latency -n 4 --backend mpi --mode blocking --start clock --op "$1" --sizes 8:4M
  done
}
each_algorithm() { launch_each bcast 0 {0..9} && launch_each allreduce 0 {0..6}; }
each_segment() {
  local bytes
  for bytes in 8192 32768 131072; do launch_each bcast $bytes {2..7} && launch_each allreduce $bytes 5; done
}

time_to_tune() {
  local whole algorithms usual segments
  whole=$(seconds_of timeout 300 wirelap run tune -n 4 --mpi-segment 0)
  algorithms=$(seconds_of each_algorithm)
  usual=$(seconds_of timeout 300 wirelap run tune -n 4)
  segments=$(seconds_of each_segment)
  figure "seconds to tune allreduce and bcast on four ranks" "$usual" "" ""
  figure "the same without segments" "$whole" "" ""
  figure "seconds for a launch of each algorithm" "$algorithms" "" ""
  figure "the same, and of each segment size" "$algorithms + $segments" "" ""
  figure "tune over the launches, both with segments" "$usual / ($algorithms + $segments)" "" 0.2
  figure "both without segments" "$whole / $algorithms" "" 0.2
  figure "tune with segments, over the launches without" "$usual / $algorithms" "" 0.2
}

# The library's choice is made the very algorithm that is tried, so no gain is true.
rules_among_equals() {
  local run with_rules=0
  for run in {1..40}; do
    OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_bcast_algorithm=6 OMPI_MCA_coll_tuned_allreduce_algorithm=3 \
      timeout 100 wirelap run tune -n $((2 + run % 2 * 2)) --op "$( ((run % 4 < 2)) && echo bcast || echo allreduce)" \
      --mpi-algorithm "$( ((run % 4 < 2)) && echo 6 || echo 3)" --mpi-segment 0 --rules rules >output 2>errors
    grep -q 'No safe gain is sure' output || ((++with_rules))
  done
  figure "runs of 40 that write a rule among equals" $with_rules "" 2
}

among_six() {
  "$root/tests/support/hosts.sh" 6 "for number in {1..6}; do shape h\$number 400mbit; done; $1"
}

speedup_in() { grep -o '"speedup": *{[^}]*' "$1" | grep -om 1 '"value": *[0-9.]*' | grep -o '[0-9.]*$'; }

find_pipeline() {
  local tune='across timeout 300 wirelap run tune --op bcast --sizes 512K --rules rules -o tuned.json'
  among_six "$tune" >output 2>errors
  figure "speedup of the rule that is safe for any program" "$(speedup_in tuned.json)" "" ""
  figure "seconds to tune with --same-counts" "$(seconds_of among_six "$tune --same-counts")" "" 30
  figure "its speedup" "$(speedup_in tuned.json)" 2.5 ""
  among_six "on h1 wirelap campaign rules.confirm.toml --output-dir again" >output 2>errors
  wirelap compare again/library again/tuned -o compared.json >output
  figure "the speedup in its campaign's launches" "1 / $(grep -om 1 '"ratio": *[0-9.]*' compared.json | grep -o '[0-9.]*$')" 2.5 ""
}

case $1 in
  tune) time_to_tune ;;
  equals) rules_among_equals ;;
  pipeline) find_pipeline ;;
esac
