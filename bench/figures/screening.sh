#!/usr/bin/env bash
# The figures for `links` with default options among test hosts, for tabulate.sh. It needs root.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
PATH=$root/build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Screens hosts with the given rates in Mbit/s, and counts the launches in which both back ends say
# just VERDICT, a pattern for grep. Usage: screen NAME RATES MORE_SHAPING VERDICT LAUNCHES LEAST [SECONDS]
screen() {
  local rate hosts=0 shaping=$3 launch right=0
  for rate in $2; do shaping+=$'\n'"shape h$((++hosts)) ${rate}mbit"; done
  for ((launch = 0; launch < $5; ++launch)); do
    "$root/tests/support/hosts.sh" $hosts "$shaping
      TIMEFORMAT=%R; { time across timeout 200 wirelap run links --summary >summary 2>errors; } 2>seconds" 2>/dev/null
    printf 'seconds, %s\t%s\t\t%s\n' "$1" "$(<seconds)" "${7:-}"
    if (($(tr -s '\n ' ' ' <summary | grep -oE "links: On [a-z:]+: $4\." | wc -l) == 2)); then
      ((++right))
    else
      cat summary >&2
    fi
  done
  printf 'right verdicts of %s, %s\t%s\t%s\t\n' "$5" "$1" $right "$6"
}

screen "all sound" "400 400 400 400 400" "" "no link stands out" 20 20 15
screen "one host at 75%" "400 400 300 400 400" "" "slow host h3" 20 19 15
screen "one host at 25%" "400 400 100 400 400" "" "slow host h3" 5 5 15
screen "three hosts at 25%" "100 400 100 400 100" "" "slow host h1; slow host h3; slow host h5" 5 5 15
screen "all at 100 Mbit/s" "100 100 100 100 100" "" "no link stands out" 3 3 15
screen "two switches" "400 400 400 400 400 400" "trunk 100mbit h4 h5 h6" \
  "the hosts fall into 2 groups by distance \(h1, h2, h3 \| h4, h5, h6\)[^;]*; otherwise no link stands out" 5 5
