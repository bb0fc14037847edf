#!/usr/bin/env bash
# Compares wirelap with each peer (OSU, IMB, NetPIPE, fabtests, ucx_perftest) on PATH, as lines for tabulate.sh.
# Both sides get the same counts, buffers, window, completion and cores, and report a mean.
# Usage: peers.sh peers [JOB_PATTERN] | rows
set -euo pipefail

here=$(dirname "$(realpath "$0")")
mpirun=("$here/../../tests/support/mpirun.sh" mpiexec -n 2 --bind-to core)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

ratio() { awk -v a="$1" -v b="$2" 'BEGIN { if (a <= 0 || b <= 0) exit 1; printf "%.3f", a / b }'; }

# Prints wirelap's time over the peer's, and the ends of its interval, after ROUNDS rounds.
# Usage: campaign PEER COMMAND ARGUMENTS ROUNDS
campaign() {
  cat >job.toml <<TOML
launches = $4
[[variant]]
name = "peer"
launcher = "env PEER=$1"
program = "$here/peer.sh"
[[variant]]
name = "wirelap"
[[job]]
name = "job"
launcher = "${mpirun[*]}"
$2 = "$3"
TOML
  wirelap campaign job.toml --output-dir rounds --quiet >log 2>&1 || { cat log >&2 && return 1; }
  wirelap compare rounds/peer rounds/wirelap -o ratio.json --quiet 2>log || [[ -s ratio.json ]]
  awk -F '[:,]' '/"ratio"/ { printf "%s", $2 } /"ci"/ { getline low; getline high; print low, high }' ratio.json | tr -d ,
}

# Doubles the rounds until the interval is within 2%, or far from 1, or they reach $ROUNDS.
# Usage: compare NAME PEER COMMAND ARGUMENTS
compare() {
  local rounds time low high most=${ROUNDS:-320}
  [[ $1 =~ $pattern ]] && command -v "$2" >/dev/null || return 0
  rm -rf rounds
  for ((rounds = 20; ; rounds = 2 * rounds > most ? most : 2 * rounds)); do
    read -r time low high < <(campaign "$2" "$3" "$4" "$rounds")
    ((rounds < most)) || break
    awk "BEGIN { exit !($high / $low > 1.04 && $high > 0.9 && $low < 1.1) }" || break
  done
  if [[ $1 == *latency ]]; then
    printf '%s over %s, %.3f to %.3f in %s rounds\t%.3f\t\t1.01\n' "$1" "$2" "$low" "$high" "$rounds" "$time"
  else
    printf '%s over %s, %s to %s in %s rounds\t%s\t0.99\t\n' "$1" "$2" "$(ratio 1 "$high")" "$(ratio 1 "$low")" \
      "$rounds" "$(ratio 1 "$time")"
  fi
}

on_mpi() {
  local op small="-m 8:8 -i 4000 -x 400" large="-m 1048576:1048576 -i 8 -x 2" each="-m 8:8 -i 100000 -x 10000"
  echo 8 >small && echo 1048576 >large
  for op in send put get; do
    local prefix=${op/send/}
    compare "mpi $op latency" "osu_${prefix:+${op}_}latency" osu "${prefix:+${op}_}latency $each"
    compare "mpi $op rate" "osu_${prefix:+${op}_}bw" osu "${prefix:+${op}_}bw $small"
    compare "mpi $op bandwidth" "osu_${prefix:+${op}_}bw" osu "${prefix:+${op}_}bw $large"
  done
  compare "mpi send latency" IMB-MPI1 imb "PingPong -msglen $PWD/small -iter 100000"
  compare "mpi send rate" IMB-MPI1 imb "Uniband -msglen $PWD/small -iter 1000"
  compare "mpi send bandwidth" IMB-MPI1 imb "Uniband -msglen $PWD/large -iter 1"
  compare "mpi send latency" NPopenmpi run \
    "latency --backend mpi --op send --mode blocking --samples 1 --sizes 8 --iterations 100000 --warmup 10000"
}

# Usage: on_libfabric BACKEND SHARE, where SHARE divides the iterations of small messages.
on_libfabric() {
  local send="--backend $1 --op send --mode nonblocking --samples 1 --no-verify"
  local many="flood $send --window 64 --buffers shared"
  PROVIDER=$(wirelap run latency --backend "$1" --op send --sizes 8 --samples 1 |
    sed -n 's/.*; provider \([^ ]*\); .*/\1/p')
  export PROVIDER
  compare "$1 send latency" fi_rdm_tagged_pingpong run \
    "latency $send --sizes 8 --iterations $((100000 / $2)) --warmup $((10000 / $2))"
  compare "$1 send rate" fi_rdm_tagged_bw run \
    "$many --sizes 8 --iterations $((256000 / $2)) --warmup $((25600 / $2))"
  compare "$1 send bandwidth" fi_rdm_tagged_bw run "$many --sizes 1048576 --iterations 256 --warmup 64"
}

# ucx_perftest's window slides, and nothing answers it. A blocking flood with a long window does the
# work of its -O 1. A nonblocking one waits for each whole window, and for an answer to one of messages.
on_ucx() {
  local size kind counts long one="--backend ucx --samples 1 --no-verify"
  local many="flood $one --buffers shared"
  for size in "8 rate 204800 4096" "1048576 bandwidth 512 64"; do
    read -r size kind counts long <<<"$size"
    counts="--sizes $size --iterations $counts --warmup $((counts / 8))"
    compare "ucx tag_lat $size B latency" ucx_perftest run "latency $one --op send --mode blocking $counts"
    compare "ucx ucp_get $size B latency" ucx_perftest run "latency $one --op get --mode blocking $counts"
    compare "ucx tag_bw -O 1 $kind" ucx_perftest run "$many --op send --mode blocking --window $long $counts"
    compare "ucx tag_bw -O 32 $kind" ucx_perftest run "$many --op send --mode nonblocking --window 32 $counts"
    compare "ucx ucp_put_bw $kind" ucx_perftest run "$many --op put --completion local --mode nonblocking --window 32 $counts"
  done
}

# our_rows and osu_rows each run the default send, put and get sweeps on MPI, and count the rows.

our_rows() {
  timeout 300 "${mpirun[@]}" wirelap run --backend mpi >table 2>/dev/null
  awk '/met the precision/ { print $1 }' table
}

osu_rows() {
  local program
  for program in osu_{,put_,get_}{latency,bw}; do timeout 300 "${mpirun[@]}" "$program"; done | grep -c '^[0-9]'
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
    pattern=${2:-.}
    on_mpi
    on_libfabric ofi:shm 1
    on_libfabric ofi:tcp 20
    on_ucx
    ;;
  rows) rows ;;
esac
