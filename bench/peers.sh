#!/usr/bin/env bash
# One launch of wirelap beside each peer that is on PATH, as lines for tabulate.sh. Both sides get
# the same counts, buffers, window, completion and cores, and give a mean.
# Usage: peers.sh peers|rows
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mapfile -t cpus < <(lscpu --parse=CORE,CPU | awk -F , '!/^#/ && !seen[$1]++ { print $2 }')

ranks() { timeout 300 "$root/tests/support/mpirun.sh" mpiexec -n 2 --bind-to core "$@"; }

# Each of these prints the seconds of one operation, for $bytes, $count and $warmup. A flood counts
# in messages, and has a window of 64.

ours() {
  ranks wirelap run "$@" --sizes "$bytes" --samples 1 --iterations "$count" --warmup "$warmup" \
    --quiet -o ours.csv 2>errors || { cat errors >&2 && return 1; }
  awk -F , 'NR == 1 { while ($(++at) != "time"); next } { print $at }' ours.csv
}

# Its two decimals are too few below 1 us: build it with -DFLOAT_PRECISION=4.
osu() {
  local program=$1 window=1
  [[ $program != *bw ]] || window=64
  ranks "$program" -m "$bytes:$bytes" -i $((count / window)) -x $((warmup / window)) |
    awk -v window=$window '/^[0-9]/ { print (window > 1 ? $1 / $2 : $2) * 1e-6 }'
}

# Its MB/s have more digits than its times.
imb() {
  local window=1 column=4
  [[ $1 != Uniband ]] || window=64 column=3
  echo "$bytes" >sizes
  ranks IMB-MPI1 "$1" -msglen sizes -iter $((count / window)) -iter_policy off -time 100 |
    awk -v column=$column '/^ +[0-9]/ { print $1 / $column * 1e-6 }'
}

# It reports the best of three trials, in megabits of 2^20.
netpipe() {
  ranks "$1" -l "$bytes" -u "$bytes" -p 0 -n "$count" -o netpipe.out >/dev/null 2>&1
  awk '{ print $1 * 8 / ($2 * 2 ^ 20) }' netpipe.out
}

fabtests() {
  local options=(-p "$provider" -s 127.0.0.1 -S "$bytes" -I "$count" -w "$warmup" -l -m)
  timeout 100 taskset -c "${cpus[1]}" "$1" "${options[@]}" >/dev/null &
  sleep 0.5
  timeout 100 taskset -c "${cpus[0]}" "$1" "${options[@]}" 127.0.0.1 |
    awk -F 'usec/xfer: ' 'NF > 1 { print $2 * 1e-6 }'
  wait $!
}

peer() {
  case $1 in
    osu_*) osu "$1" ;;
    IMB-MPI1*) imb "${1#* }" ;;
    NP*) netpipe "$1" ;;
    fi_*) fabtests "$1" ;;
  esac
}

# Runs `ours ARGUMENTS` right beside each peer, before it in odd launches and after it in even ones.
# Usage: compare NAME latency|flood ARGUMENTS PEER...
compare() {
  local name=$1 test=$2 arguments other own theirs
  read -r -a arguments <<<"$3"
  for other in "${@:4}"; do
    command -v "${other% *}" >/dev/null || continue
    ((${LAUNCH:-0} % 2 == 1)) || theirs=$(peer "$other")
    own=$(ours "$test" "${arguments[@]}")
    ((${LAUNCH:-0} % 2 == 0)) || theirs=$(peer "$other")
    if [[ $test == latency ]]; then
      printf '%s over %s\t%s\t\t1\tnoisy\n' "$name" "$other" "$(ratio "$own" "$theirs")"
    else
      printf '%s over %s\t%s\t0.98\t\n' "$name" "$other" "$(ratio "$theirs" "$own")"
    fi
  done
}

ratio() { awk -v a="$1" -v b="$2" 'BEGIN { if (a <= 0 || b <= 0) exit 1; printf "%.3f", a / b }'; }

on_mpi() {
  local op one="--backend mpi --mode blocking" many="--backend mpi --mode nonblocking --window 64"
  bytes=8 count=200000 warmup=20000
  compare "mpi send latency" latency "$one --op send" osu_latency "IMB-MPI1 PingPong" NPopenmpi
  for op in put get; do compare "mpi $op latency" latency "$one --op $op" osu_${op}_latency; done
  for bytes in 8 1048576; do
    if ((bytes == 8)); then what=rate count=640000 warmup=64000; else what=bandwidth count=1280 warmup=128; fi
    compare "mpi send $what" flood "$many --op send --buffers shared" osu_bw "IMB-MPI1 Uniband"
    for op in put get; do compare "mpi $op $what" flood "$many --op $op" osu_${op}_bw; done
  done
}

# Usage: on_libfabric BACKEND SHARE, where the counts shrink to 1 in SHARE.
on_libfabric() {
  local send="--backend $1 --op send --mode nonblocking"
  local many="$send --window 64 --buffers shared"
  provider=$(wirelap run latency --backend "$1" --op send --sizes 8 --samples 1 |
    sed -n 's/.*; provider \([^ ]*\); .*/\1/p')
  bytes=8 count=$((200000 / $2)) warmup=$((20000 / $2))
  compare "$1 send latency" latency "$send" fi_rdm_tagged_pingpong
  count=$((640000 / $2)) warmup=$((64000 / $2))
  compare "$1 send rate" flood "$many" fi_rdm_tagged_bw
  bytes=1048576 count=1280 warmup=128
  compare "$1 send bandwidth" flood "$many" fi_rdm_tagged_bw
}

# Each of these runs the default sweeps of send, put and get on MPI, and prints its count of rows.

our_rows() {
  ranks wirelap run --backend mpi >table 2>/dev/null
  awk '/met the precision/ { print $1 }' table
}

osu_rows() {
  local program
  for program in osu_{,put_,get_}{latency,bw}; do ranks "$program"; done | grep -c '^[0-9]'
}

ms_per_row() {
  local start=$EPOCHREALTIME rows
  rows=$("$1")
  awk -v start="$start" -v end="$EPOCHREALTIME" -v rows="$rows" 'BEGIN { printf "%.1f", 1000 * (end - start) / rows }'
}

rows() {
  local own theirs
  command -v osu_latency >/dev/null || return 0
  ((${LAUNCH:-0} % 2 == 1)) || theirs=$(ms_per_row osu_rows)
  own=$(ms_per_row our_rows)
  ((${LAUNCH:-0} % 2 == 0)) || theirs=$(ms_per_row osu_rows)
  printf 'ms per row\t%s\nms per row of OSU\t%s\n' "$own" "$theirs"
  printf 'time per row over that of OSU\t%s\t\t0.333\n' "$(ratio "$own" "$theirs")"
  awk '/met the precision/ { printf "%% of the rows that met the precision\t%.1f\n", 100 * $(NF - 5) / $(NF - 3) }' table
}

case $1 in
  peers)
    on_mpi
    on_libfabric ofi:shm 1
    on_libfabric ofi:tcp 20
    ;;
  rows) rows ;;
esac
