#!/usr/bin/env bash
# Measures the speed targets of docs/reference/figures.md. Run nothing else meanwhile.
# Usage: targets.sh [PART...]; LAUNCHES sets how often each comparison is made.
set -euo pipefail

self=$(realpath "$0")
here=$(dirname "$self")
root=$(realpath "$here/../..")
PATH=$root/build/bin:$PATH
launches=${LAUNCHES:-9}
export UCX_NET_DEVICES=lo

figure() { printf '%s\t%s\t%s\t%s\n' "$@"; }

# Prints the named column of a results CSV, whose text columns must hold no comma.
column() { awk -F , -v name="$1" 'NR == 1 { for (i = 1; i <= NF; ++i) if ($i == name) at = i; next } { print $at }' "$2"; }

# Prints the overlap in percent, or 999, which is a miss, if it is not measurable.
read_overlap() {
  KNOWN_US=$1 KNOWN_SHARE=$2 wirelap-known-overlap run overlap --op bcast --backend mpi \
    --mode nonblocking --sizes 8 --no-verify --quiet -o "$scratch/o.csv" 2>/dev/null
  column overlap "$scratch/o.csv" | awk '{ print $1 == "" ? 999 : 100 * $1 }'
}

launch_overlap() {
  local us share slack
  for us in 2 20 200; do
    slack=$((us < 20 ? 10 : 3))
    for share in 0 25 50 100; do
      figure "overlap in % of a $us us operation; truth $share" "$(read_overlap $us $share)" $((share - slack)) $((share + slack))
    done
  done
  figure "overlap in % with a stolen core; truth 0" "$(read_overlap 1000 stolen)" "" 10
}

launch_runs() {
  local run limit seconds kib
  for run in "latency,flood 30" "stress 30" "bsp 30" "datatype 10" "overlap 60"; do
    limit=${run#* }
    command time -f '%e %M' -o "$scratch/time" wirelap run "${run% *}" >"$scratch/table" 2>/dev/null
    read -r seconds kib <"$scratch/time"
    figure "seconds for ${run% *}" "$seconds" "" "$limit"
    [[ $run == latency* ]] || continue
    figure "MiB of the largest rank in that run" $((kib / 1024)) "" 512
    figure "% of its rows that met the precision" "$(awk '/met the precision/ { print 100 * $(NF - 5) / $(NF - 3) }' "$scratch/table")" "" ""
  done
}

# Runs the model on back end $1, and saves the mode and first size of each new protocol it finds.
switches_of() {
  command time -f %e -o "$scratch/time" wirelap run model --backend "$1" --quiet -o "$scratch/m.csv" 2>/dev/null
  awk -F , '$8 == "series=switch" { print $5, $6 }' "$scratch/m.csv" >"$scratch/switches"
}

# Prints the bytes from size $1 to the nearest saved switch, in the mode where that is further.
miss_of() {
  awk -v truth="$1" '{ off = $2 > truth ? $2 - truth : truth - $2; if (!($1 in best) || off < best[$1]) best[$1] = off }
    END { b = "blocking" in best ? best["blocking"] : truth; n = "nonblocking" in best ? best["nonblocking"] : truth
          print (b > n ? b : n) }' "$scratch/switches"
}

launch_model() {
  local limit
  for limit in 1000 4096 12345 32768; do
    OMPI_MCA_btl_vader_eager_limit=$limit switches_of mpi
    figure "bytes from a switch to an eager limit of $limit" "$(miss_of $limit)" "" 128
  done
  figure "seconds for the model of mpi" "$(<"$scratch/time")" "" 20
  switches_of ofi:shm
  figure "bytes from a switch to the first size that shm cannot inject" "$(miss_of 4097)" "" 0
  figure "other switches on shm" "$(grep -cv ' 4097$' "$scratch/switches" || true)" "" ""
  figure "seconds for the model of ofi:shm" "$(<"$scratch/time")" "" 20
  for limit in 1000 4096 12345 32768; do
    UCX_RNDV_THRESH=$limit switches_of ucx
    figure "bytes from a switch to a UCX_RNDV_THRESH of $limit" "$(miss_of $limit)" "" 0
  done
  figure "seconds for the model of ucx" "$(<"$scratch/time")" "" 20
}

# Prints the bandwidth of each row of l.csv. Usage: bandwidths WHAT_THE_LINKS_CARRY LEAST MOST
bandwidths() {
  paste -d ' ' <(column op "$scratch/l.csv") <(column backend "$scratch/l.csv") <(column bandwidth "$scratch/l.csv") |
    while read -r op backend bandwidth; do
      figure "MB/s of $op on $backend; $1" "$(awk -v b="$bandwidth" 'BEGIN { print b / 1e6 }')" "$2" "$3"
    done
}

# Prints each back end's time in a run of both over its time alone, where Open MPI runs over UCX too.
launch_beside() {
  local backends order=(mpi "mpi,ucx" ucx)
  ((${LAUNCH:-0} % 2 == 0)) || order=(ucx "mpi,ucx" mpi)
  for backends in "${order[@]}"; do
    timeout 100 "$root/tests/support/mpirun.sh" mpiexec -n 2 --bind-to core --mca pml ucx --mca pml_ucx_tls any \
      --mca pml_ucx_devices any wirelap run latency --backend "$backends" --op send --sizes 8,4K,1M --mode nonblocking \
      --quiet -o "$scratch/$backends.csv" 2>/dev/null
  done
  for backends in mpi ucx; do
    paste <(column bytes "$scratch/$backends.csv") <(column time "$scratch/$backends.csv") \
      <(paste <(column backend "$scratch/mpi,ucx.csv") <(column time "$scratch/mpi,ucx.csv") | sed -n "s/^$backends\t//p") |
      awk -v name="$backends" '{ printf "%s at %s B beside the other, over alone\t%.3f\t0.98\t1.02\tnoisy\n", name, $1, $3 / $2 }'
  done
}

# 400 Mbit/s is 50 MB/s on the line. A frame of 1514 bytes carries 1448 of TCP payload.
launch_link() {
  "$root/tests/support/hosts.sh" 2 "shape h1 400mbit; shape h2 400mbit
    across --mca osc pt2pt wirelap run flood --backend mpi,ofi,ucx:tcp --domain eth0 --sizes 1M --window 8 --samples 6 --mode nonblocking --quiet -o $scratch/l.csv" 2>/dev/null
  bandwidths "the link carries 47.8" 46.39 49.25
}

# Floods two hosts that have two such NICs each. Then `links` must find one NIC at half speed among
# three hosts.
launch_nics() {
  # shellcheck disable=SC2016
  local setup='add_nic 1; RANKS_PER_HOST=2
    for host in $(seq -f h%g "$HOST_COUNT"); do for NIC in eth0 eth1; do shape "$host" 400mbit; done; done'
  "$root/tests/support/hosts.sh" 2 "$setup
    across wirelap run flood --backend ofi --cpus 0,1 --sizes 1M --window 8 --samples 6 --mode nonblocking --quiet -o $scratch/l.csv" 2>/dev/null
  bandwidths "two NICs carry 95.6" 90.8 100.4
  "$root/tests/support/hosts.sh" 3 "$setup
    on h2 tc qdisc del dev eth1 root; NIC=eth1 shape h2 200mbit
    across wirelap run links --map nic --op bandwidth --sizes 256K --iterations 4 --samples 6" >"$scratch/table" 2>/dev/null
  figure "1 if links names that NIC, and nothing else" "$(grep -cm 1 'On ofi:tcp: slow NIC h2/eth1\.$' "$scratch/table" || true)" 1 ""
}

# Prints each row's rank_bandwidth in b.json over what its pairs or rings allow. Links carry LINK
# MB/s, and the trunk between the two halves of the ranks TRUNK MB/s.
# Usage: over_calculated NAME LINK TRUNK TOLERANCE
over_calculated() {
  awk -F '"' -v name="$1" -v link="$2" -v trunk="$3" -v slack="$4" '
    function after(key, i) { for (i = 1; $i != key; ++i); return i }
    function crosses(a, b) { return (a < ranks / 2) != (b < ranks / 2) }
    function lesser(a, b) { return a < b ? a : b }
    /^\{"test"/ {
      ranks = substr($(after("ranks") + 1), 2) + 0
      partners = $(after("partners") + 2)
      patterns = split($(after("drawn") + 2), drawn, "/")
      sum = 0
      for (p = 1; p <= patterns; ++p) {
        count = split(drawn[p], rank, /[:,]/)
        across = 0
        for (r = 1; r <= count; r += partners == "random-ring" ? 1 : 2) across += crosses(rank[r], rank[r % count + 1])
        if (partners == "random-ring") sum += log(lesser(link, 2 * trunk / across))
        else sum += (lesser(across * link, trunk) + (count / 2 - across) * link) / (count / 2)
      }
      calculated = partners == "random-ring" ? exp(sum / patterns) : sum / patterns
      match($0, /"rank_bandwidth":[^}]*"value":/)
      printf "%s: %s %s %s, over %.1f MB/s\t%.3f\t%s\t%s\n", name, partners, $(after("backend") + 2), $(after("mode") + 2),
        calculated, substr($0, RSTART + RLENGTH) / 1e6 / calculated, 1 - slack, 1 + slack
    }' "$scratch/b.json"
}

# 200 Mbit/s carry 23.9 MB/s. 64 steps of 32K outlast a shaper's burst, as does one of 1M.
launch_bisection() {
  # shellcheck disable=SC2016
  local shaped='for host in $(seq -f h%g "$HOST_COUNT"); do shape "$host" 200mbit; done'
  local run="across wirelap run stress --partners random-pairs,random-ring --quiet -o $scratch/b.json"
  local small="--sizes 32K --patterns 5 --iterations 64 --warmup 0 --samples 3 --passes 1"
  "$root/tests/support/hosts.sh" 4 "$shaped; $run $small" 2>/dev/null
  over_calculated "links, 32K" 23.9 1000 0.05
  "$root/tests/support/hosts.sh" 4 "$shaped; $run --sizes 1M --patterns 3" 2>/dev/null
  over_calculated "links, 1M" 23.9 1000 0.10
  "$root/tests/support/hosts.sh" 6 "$shaped; trunk 100mbit h4 h5 h6; $run $small" 2>/dev/null
  over_calculated "trunk, 32K" 23.9 11.95 0.10
}

# Times `wirelap report` on large files, made by repeating a real run's rows at new sizes.
launch_report() {
  local rows format output
  wirelap run --sizes 8 --quiet -o "$scratch/seed.json"
  for rows in 25000 100000; do
    awk -v rows=$rows '
      /^\{"test"/ { sub(/,$/, ""); seed[count++] = $0; next }
      /^\],$/ {
        for (i = 0; i < rows; ++i) {
          row = seed[i % count]
          sub(/"bytes":8/, "\"bytes\":" (8 + int(i / count)), row)
          print row (i + 1 < rows ? "," : "")
        }
      }
      { print }' "$scratch/seed.json" >"$scratch/large.json"
    for format in html csv text; do
      output=(-o "$scratch/large.$format")
      [[ $format != text ]] || output=()
      command time -f %e -o "$scratch/time" wirelap report "$scratch/large.json" "${output[@]}" >"$scratch/table" 2>&1
      figure "seconds to report $rows rows as $format" "$(<"$scratch/time")" "" 5
    done
  done
}

# Times `wirelap trend` on a year of files, made from a real default run. Each figure gets noise, a
# third of the nights are three times slower, and each case takes a step of its own at some date.
launch_trend() {
  local night seconds kib
  wirelap run --quiet -o "$scratch/seed.json" 2>/dev/null
  mkdir "$scratch/year"
  for night in {1..365}; do
    awk -v night="$night" -v date="$(date -u -d "2026-01-01 +$night days" +%FT%TZ)" '
      BEGIN { srand(night); level = rand() < 0.3 ? 3 : 1 }
      { sub(/"date": *"[^"]*"/, "\"date\": \"" date "\"") }
      /^\{"test"/ {
        factor = level * (1 + 0.04 * rand()) * (night > 7 * NR % 365 ? 1.5 : 1)
        for (rest = $0; match(rest, /"better":"[a-z]*","value":[-+.e0-9]+/); rest = substr(rest, RSTART + RLENGTH)) {
          split(substr(rest, RSTART, RLENGTH), part, /"value":/)
          printf "%s%s\"value\":%g", substr(rest, 1, RSTART - 1), part[1], part[1] ~ /higher/ ? part[2] / factor : part[2] * factor
        }
        $0 = rest
      }
      { print }' "$scratch/seed.json" >"$scratch/year/$night.json"
  done
  command time -f '%e %M' -o "$scratch/time" wirelap trend "$scratch/year" -o "$scratch/t.html" >"$scratch/table" || (($? == 1))
  read -r seconds kib < <(tail -n 1 "$scratch/time")
  figure "seconds for a year of default runs" "$seconds" "" 20
  figure "MiB for that" $((kib / 1024)) "" ""
  figure "share of its cases that are called worse" "$(tail -n 1 "$scratch/table" | awk '{ print $2 / $4 }')" "" ""
}

# Prints the seconds that it takes to bring wirelap up to date in the build folder $1.
seconds_to_build() {
  command time -f %e -o "$scratch/time" cmake --build "$1" --parallel 2 --target wirelap >/dev/null
  cat "$scratch/time"
}

# Usage: seconds_for_cold_build CMAKE_ARGUMENT...
seconds_for_cold_build() {
  rm -rf "$scratch/build"
  cmake -S "$scratch/source" -B "$scratch/build" "$@" >/dev/null
  seconds_to_build "$scratch/build"
}

# It builds a copy of the source, since it touches files.
launch_build() {
  local slowest file
  mkdir "$scratch/source"
  git -C "$root" ls-files -z | tar -C "$root" --null -T - -cf - | tar -C "$scratch/source" -xf -
  figure "seconds for a cold build of wirelap" "$(seconds_for_cold_build --preset release)" "" 180
  figure "the same without unity" "$(seconds_for_cold_build --preset release -DCMAKE_UNITY_BUILD=OFF)" "" ""
  figure "the same for editing" "$(seconds_for_cold_build --preset edit)" "" ""
  # Ninja's log has each object's start and end. suites_on_*.cpp are generated, and nobody edits them.
  slowest=$(awk '$4 ~ /\.cpp\.o$/ && $4 !~ /suites_on_/ && $2 - $1 > most { most = $2 - $1; object = $4 }
    END { sub(/CMakeFiles\/[^\/]*\//, "", object); sub(/\.o$/, "", object); print object }' "$scratch/build/.ninja_log")
  for file in "$slowest" suites/latency/test.cpp suites/latency/test.hpp; do
    touch "$scratch/source/$file"
    figure "seconds to rebuild after a change to $file" "$(seconds_to_build "$scratch/build")" "" 20
  done
}

if [[ ${1:-} == --launch ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  "launch_$2"
  exit
fi

(($# > 0)) || set -- overhead overlap model beside drift repeat paired peers rows runs link nics screening bisection scale report trend build \
  step predict rewrite record long-trace tune equals pipeline
for part in "$@"; do
  echo "== $part"
  case $part in
    overhead) "$here/tabulate.sh" "$launches" wirelap-overhead ;;
    overlap | model | beside) "$here/tabulate.sh" "$launches" "$self" --launch "$part" ;;
    drift) "$here/tabulate.sh" "${LAUNCHES:-5}" "$here/repeat.sh" drift ;;
    repeat) "$here/tabulate.sh" 1 "$here/repeat.sh" launches ;;
    paired) "$here/tabulate.sh" 1 "$here/repeat.sh" paired ;;
    peers | rows)
      for peer in osu_latency IMB-MPI1 NPopenmpi fi_rdm_tagged_pingpong ucx_perftest; do
        command -v $peer >/dev/null || echo "skipped: $peer is not on PATH"
      done
      [[ $part == rows ]] && times=$launches || times=1
      "$here/tabulate.sh" "$times" "$here/peers.sh" "$part" "${JOBS:-.}"
      ;;
    report | trend) "$here/tabulate.sh" "${LAUNCHES:-5}" "$self" --launch "$part" ;;
    runs | build) "$here/tabulate.sh" 1 "$self" --launch "$part" ;;
    scale) "$here/tabulate.sh" 1 "$root/build/tests/scale-figures" ;;
    record) "$here/tabulate.sh" "${LAUNCHES:-21}" "$here/application/figures.sh" record ;;
    long-trace) "$here/tabulate.sh" 1 "$here/application/figures.sh" long-trace ;;
    tune) "$here/tabulate.sh" "${LAUNCHES:-3}" "$here/tuning.sh" tune ;;
    equals) "$here/tabulate.sh" 1 "$here/tuning.sh" equals ;;
    link | nics | screening | bisection | step | predict | rewrite | pipeline)
      launch=("${LAUNCHES:-1}" "$self" --launch "$part")
      [[ ! $part =~ step|predict|rewrite ]] || launch=("${LAUNCHES:-5}" "$here/application/figures.sh" "$part")
      [[ $part != pipeline ]] || launch=("${LAUNCHES:-3}" "$here/tuning.sh" pipeline)
      [[ $part != screening ]] || launch=(1 "$here/screening.sh")
      status=0
      "$root/tests/support/hosts.sh" 1 true 2>&1 || status=$?
      case $status in
        0) "$here/tabulate.sh" "${launch[@]}" ;;
        77) ;; # hosts.sh has said why this part is skipped.
        *) exit $status ;;
      esac
      ;;
    *)
      echo "unknown part '$part'; choose from overhead, overlap, model, beside, drift, repeat, paired, peers, rows, runs, link, nics, screening, bisection, scale, report, trend, build, step, predict, rewrite, record, long-trace, tune, equals, pipeline" >&2
      exit 2
      ;;
  esac
done
