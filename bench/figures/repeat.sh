#!/usr/bin/env bash
# Measures how well figures repeat, and prints lines for tabulate.sh.
# Usage: repeat.sh drift|launches|paired; LAUNCH seeds the drift.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

figure() { printf '%s\t%s\t%s\t%s\n' "$@"; }
median() { sort -g | awk '{ all[NR] = $1 } END { print (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }'; }

# Prints a line for each row of a results file: its time, and the ends of that time's interval.
times() {
  awk 'match($0, /"time":\{[^]]*\]/) {
    text = substr($0, RSTART, RLENGTH)
    sub(/.*"value":/, "", text)
    gsub(/,"ci":\[|,|\]/, " ", text)
    print text
  }' "$1"
}

half_width() { awk '{ print 50 * ($3 - $2) / $1 }' | median; }

# Measures 200 sizes of equal cost, in about 27 s, and leaves their times in $scratch/times.
# Usage: run_known DRIFT PASSES
run_known() {
  KNOWN_DRIFT=$1 KNOWN_SEED=${LAUNCH:-0} wirelap-known-drift run latency --op send --backend mpi \
    --mode blocking --sizes "$(seq -s , 1 200)" --samples 24 --iterations 50 --passes "$2" \
    --quiet -o "$scratch/known.json" 2>"$scratch/warnings"
  times "$scratch/known.json" >"$scratch/times"
}

steps() { awk 'NR > 1 && ($1 > 1.1 * last || last > 1.1 * $1) { ++steps } { last = $1 } END { print steps + 0 }' "$scratch/times"; }

# Prints the percentage of intervals that hold the true time: 50 us of waiting, and 0.5 to send.
coverage() { awk '{ held += $2 <= 50.5e-6 && 50.5e-6 <= $3 } END { print 100 * held / NR }' "$scratch/times"; }

drift() {
  run_known spells 8
  figure "spells: false steps of over 10%" "$(steps)" "" 0
  figure "spells: runs called unsteady" "$(grep -c unsteady "$scratch/warnings")" 1 ""
  run_known spells 1
  figure "spells, in one pass: false steps" "$(steps)" "" ""
  run_known wander 8
  figure "wandering: % of intervals that hold the truth" "$(coverage)" 85 ""
  figure "wandering: median half-width in %" "$(half_width <"$scratch/times")" "" 25
  run_known wander 1
  figure "wandering, in one pass: % that hold the truth" "$(coverage)" "" ""
  for passes in 8 1; do
    run_known steady $passes
    figure "steady, --passes $passes: median half-width in %" "$(half_width <"$scratch/times")" "" ""
  done
}

seconds_for() {
  command time -f %e -o "$scratch/time" wirelap run --quiet "$@" 2>/dev/null
  cat "$scratch/time"
}

# Prints the percentage of intervals that hold the median of the same row in the other launches.
held() {
  paste -d ' ' "$@" | awk '{
    launches = NF / 3
    for (own = 0; own < launches; ++own) {
      count = 0
      for (other = 0; other < launches; ++other) {
        if (other == own) continue
        for (at = ++count; at > 1 && sorted[at - 1] > $(3 * other + 1) + 0; --at) sorted[at] = sorted[at - 1]
        sorted[at] = $(3 * other + 1) + 0
      }
      middle = (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
      held += $(3 * own + 2) <= middle && middle <= $(3 * own + 3)
      ++all
    }
  } END { print 100 * held / all }'
}

# Launches the default run twelve times, each next to a launch with a single pass.
launches() {
  local launch passes
  local -A seconds
  for launch in {1..12}; do
    for passes in $((launch % 2 ? 8 : 1)) $((launch % 2 ? 1 : 8)); do
      seconds[$passes]=$(seconds_for --passes $passes -o "$scratch/$passes-$launch.json")
      times "$scratch/$passes-$launch.json" >"$scratch/$passes-$launch.times"
    done
    figure "seconds for the default run" "${seconds[8]}" "" ""
    figure "over those with --passes 1" "$(awk "BEGIN { print ${seconds[8]} / ${seconds[1]} }")" "" 1.2
    figure "% of rows that are marked" "$(awk '/^\{"test"/ {
        ++rows
        marked += /"unsteady":true/ || (/"precision_met":false/ && !/"drifted":true/)
      } END { print 100 * marked / rows }' "$scratch/8-$launch.json")" "" ""
  done
  figure "% of intervals that hold the other launches' median" "$(held "$scratch"/8-*.times)" 80 ""
  figure "their median half-width in %" "$(cat "$scratch"/8-*.times | half_width)" "" ""
  figure "with --passes 1: % that hold it" "$(held "$scratch"/1-*.times)" "" ""
  figure "with --passes 1: median half-width in %" "$(cat "$scratch"/1-*.times | half_width)" "" ""
}

# Runs twenty campaigns with a send that is 20% slower, and twenty with equal variants.
paired() {
  local seed percent found=0 alarms=0 spread=""
  cat >"$scratch/paired.toml" <<'TEXT'
launches = 14
variables = { percent = 100 }
variant = [{ name = "base" }, { name = "new", env = { KNOWN_PERCENT = "{percent}" } }]
job = [{ name = "send", run = "latency --op send --backend mpi --mode blocking --sizes 1:8 --time 10ms" }]
TEXT
  for seed in {1..20}; do
    for percent in 120 100; do
      KNOWN_DRIFT=host-spells KNOWN_SEED=$seed wirelap-known-drift campaign "$scratch/paired.toml" \
        --set percent=$percent --output-dir "$scratch/$seed-$percent" >"$scratch/$percent" 2>/dev/null
    done
    if grep -q ': 4 slower' "$scratch/120"; then ((++found)); fi
    if ! grep -q ': 0 slower, 0 faster' "$scratch/100"; then ((++alarms)); fi
    spread+=$(for file in "$scratch/$seed-100"/base/send/*.json; do times "$file"; done |
      sort -g | awk 'NR == 1 { least = $1 } END { print $1 / least }')$'\n'
  done
  figure "a campaign's slowest launch over its fastest" "$(printf %s "$spread" | median)" 2.5 ""
  figure "% of campaigns that find 20% in all four cases" $((5 * found)) 95 ""
  figure "% of campaigns with an alarm between equal variants" $((5 * alarms)) "" 5
}

case $1 in
  paired) paired ;;
  drift) drift ;;
  launches) launches ;;
esac
