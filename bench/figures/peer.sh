#!/usr/bin/env bash
# Stands in for wirelap in a variant of a campaign: does the same work with another benchmark,
# $PEER, and saves its figure as a results file. fabtests uses the provider $PROVIDER.
# Usage: peer.sh osu|imb|run ARGUMENTS... -o FILE
set -euo pipefail

here=$(dirname "$(realpath "$0")")
output=${!#}
words=("${@:2:$#-3}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

ranks() { timeout 300 "$here/../../tests/support/mpirun.sh" mpiexec -n 2 --bind-to core "$PEER" "$@"; }

value_of() { printf '%s\n' "${words[@]}" | sed -n "/^--$1\$/ { n; p; }"; }

# netpipe, fabtests and perftest each print the seconds that one operation takes.

# NetPIPE reports the best of three trials, in units of 2^20 bit/s.
netpipe() {
  ranks -l "$bytes" -u "$bytes" -p 0 -n "$(value_of iterations)" -o netpipe.out >/dev/null 2>&1
  awk '{ print $1 * 8 / ($2 * 2 ^ 20) }' netpipe.out
}

# Runs a server and then its client, each on a core of its own, and prints the client's output.
# Usage: server_and_client OPTION...
server_and_client() {
  local cpus
  mapfile -t cpus < <(lscpu --parse=CORE,CPU | awk -F , '!/^#/ && !seen[$1]++ { print $2 }')
  timeout 100 taskset -c "${cpus[1]}" "$PEER" "$@" >/dev/null &
  sleep 0.15
  timeout 100 taskset -c "${cpus[0]}" "$PEER" "$@" 127.0.0.1
  wait $!
}

fabtests() {
  server_and_client -p "$PROVIDER" -s 127.0.0.1 -S "$bytes" -I "$(value_of iterations)" -w "$(value_of warmup)" -l -m |
    awk -F 'usec/xfer: ' 'NF > 1 { print $2 * 1e-6 }'
}

# Its last column is the rate, which has more digits than its time.
perftest() {
  local -A tests=([latency send]=tag_lat [flood send]=tag_bw [flood put]=ucp_put_bw [latency get]=ucp_get)
  local outstanding=1
  [[ $(value_of mode) == blocking ]] || outstanding=$(value_of window)
  server_and_client -t "${tests[${words[0]} $(value_of op)]}" -s "$bytes" -O "$outstanding" -f \
    -n "$(value_of iterations)" -w "$(value_of warmup)" | awk 'END { print 1 / $NF }'
}

if [[ $1 != run ]]; then
  # The first argument of `osu` names the OSU program, which $PEER already is.
  [[ $1 == imb ]] || words=("${words[@]:1}")
  ranks "${words[@]}" >log
  wirelap report log -o "$output"
  exit
fi
bytes=$(value_of sizes)
case $PEER in
  NP*) seconds=$(netpipe) ;;
  ucx_perftest) seconds=$(perftest) ;;
  *) seconds=$(fabtests) ;;
esac
[[ ${words[0]} != flood ]] || params='"buffers": "shared", "window": '$(value_of window)
[[ $(value_of completion) != local ]] || params+=', "completion": "local"'
cat >"$output" <<JSON
{"format": "wirelap-results", "version": 1, "complete": true, "results": [
  {"test": "${words[0]}", "op": "$(value_of op)", "backend": "$(value_of backend)", "mode": "$(value_of mode)", "bytes": $bytes,
   "ranks": 2, "params": {${params:-}}, "status": "ok", "metrics": {"time": {"unit": "s", "value": $seconds}}}]}
JSON
