#!/usr/bin/env bash
# One launch of the figures for `step`, `record` and `replay`, for tabulate.sh. The parts with links
# need root, and use two test hosts.
# Usage: figures.sh step|predict|rewrite|record|long-trace; APPLICATIONS and RATES narrow the first three.
set -euo pipefail

self=$(realpath "$0")
here=$(dirname "$self")
root=$(realpath "$here/../../..")
PATH=$root/build/bin:$PATH
mpirun=(timeout 900 "$root/tests/support/mpirun.sh" mpiexec -n 2)
rates=${RATES:-400mbit 4gbit}

# Usage: figure NAME FORMULA_FOR_AWK LEAST MOST
figure() { printf '%s\t%s\t%s\t%s\n' "$1" "$(awk "BEGIN { print $2 }")" "$3" "$4"; }

# Usage: last_value COLUMN FILE. Prints that column of a results CSV's last row.
last_value() { awk -F , -v name="$1" 'NR == 1 { for (i = 1; i <= NF; ++i) if ($i == name) at = i } END { print $at }' "$2"; }

seconds_of() {
  local start=$EPOCHREALTIME
  "$@" >/dev/null 2>&1
  awk "BEGIN { print $EPOCHREALTIME - $start }"
}

# Runs a command on two hosts whose links have $rate.
linked() { "$root/tests/support/hosts.sh" 2 "shape h1 $rate; shape h2 $rate; across timeout 900 ${*@Q}" 2>/dev/null; }

# Sets `program` to the command of application $1, and puts its input into this folder.
prepare() {
  case $1 in
    lammps)
      sed -e 's/^run.*/run 2500/' /usr/share/lammps/examples/melt/in.melt >in.melt
      program=(lmp -in in.melt -log none)
      ;;
    hpcc)
      sed -e 's/^1000 \(.*Ns\)/2000 \1/' -e 's/^2 \(.*Ps\)/1 \1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
      program=(hpcc)
      ;;
    gromacs)
      printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' '[ system ]' water '[ molecules ]' >topol.top
      printf '%s\n' 'nsteps = 1500' 'dt = 0.002' 'coulombtype = PME' 'gen-vel = yes' 'gen-seed = 1' 'tcoupl = v-rescale' \
        'tc-grps = System' 'tau-t = 0.1' 'ref-t = 300' >run.mdp
      gmx solvate -cs spc216 -box 3.73 3.73 3.73 -p topol.top -o water.gro &>/dev/null
      gmx grompp -f run.mdp -c water.gro -maxwarn 2 &>/dev/null
      program=(gmx_mpi mdrun -ntomp 1 -pin off -dlb no -notunepme -noconfout -nobackup)
      ;;
    heat)
      mpifort -O2 -o heat "$here/heat.F90"
      program=(./heat 1000)
      ;;
  esac
}

record() {
  rm -rf trace
  "${mpirun[@]}" wirelap record -o trace -- "$@" &>/dev/null
}

# A replay leaves out what a launcher and MPI_Init take, so the time of an empty program is taken off.
predict() {
  local name real empty
  for name in ${APPLICATIONS:-lammps gromacs hpcc heat}; do
    prepare "$name"
    for rate in $rates; do
      record "${program[@]}"
      real=$(seconds_of linked "${program[@]}")
      empty=$(seconds_of linked many-calls 0)
      linked wirelap run replay --trace trace --backend mpi --samples 1 --quiet -o r.csv
      figure "replay over the real run of $name at $rate" "$(last_value time r.csv) / ($real - $empty)" 0.9 1.1
      figure "  seconds of $name at $rate" "$real - $empty" "" ""
    done
  done
}

# Usage: real_gain ORDER ARGUMENTS_AFTER_THE_MODE. Prints the plain program's gain in percent.
real_gain() {
  local blocking nonblocking
  blocking=$(linked plain-step blocking "${@:2}")
  nonblocking=$(linked plain-step "$@")
  awk "BEGIN { print 100 * (1 - $nonblocking / $blocking) }"
}

steps_for() { awk "BEGIN { printf \"%d\", $1 * $("${mpirun[@]}" plain-step calibrate) }"; }

# Each setting has a face's bytes, the microseconds of work, the polls and the allreduce's bytes.
step() {
  local setting bytes us polls reduced real
  for rate in $rates; do
    for setting in "2048 300 0 8" "16384 2000 0 8" "16384 2000 10 0" "131072 10000 0 8" "131072 10000 20 8"; do
      read -r bytes us polls reduced <<<"$setting"
      real=$(real_gain receives-first $((700000 / us)) "$bytes" "$(steps_for "$us")" "$polls" "$reduced")
      # shellcheck disable=SC2046
      linked wirelap run step --backend mpi --dims 3 --sizes "$bytes" --work "${us}us" --polls "$polls" \
        $( ((reduced == 0)) || echo --allreduce "$reduced") --quiet -o s.csv
      figure "step's gain less the real one; $setting at $rate" "100 * $(last_value gain s.csv) - $real" -5 5
      figure "  the real gain; $setting at $rate" "$real" "" ""
    done
  done
}

# Each setting has a face's bytes, the microseconds of work, the polls, the independent percentage and the order.
rewrite() {
  local setting bytes us polls share order arguments real
  for rate in $rates; do
    for setting in {"16384 2000 0 100","131072 10000 20 100","131072 10000 20 50"}\ {recorded,receives-first}; do
      read -r bytes us polls share order <<<"$setting"
      arguments=($((1000000 / us)) "$bytes" "$(steps_for "$us")" "$polls" 0 "$share")
      record plain-step blocking "${arguments[@]}"
      real=$(real_gain "$order" "${arguments[@]}")
      linked wirelap run replay --trace trace --backend mpi --calls recorded,overlapped --polls "$polls" \
        --independent "$share%" --order "$order" --samples 1 --quiet -o r.csv
      figure "replay's gain less the real one; $setting at $rate" "100 * $(last_value gain r.csv) - $real" -5 5
      figure "  the real gain; $setting at $rate" "$real" "" ""
    done
  done
}

cost_of_recording() {
  local plain recorded
  prepare lammps
  # The two take turns to go first.
  ((${LAUNCH:-0} % 2 == 0)) || plain=$(seconds_of "${mpirun[@]}" "${program[@]}")
  recorded=$(seconds_of record "${program[@]}")
  figure "LAMMPS under record over LAMMPS alone, start to exit" "$recorded / ${plain:-$(seconds_of "${mpirun[@]}" "${program[@]}")}" "" 1.02
  plain=$("${mpirun[@]}" many-calls 4000000 alone)
  rm -rf trace
  figure "ns that record adds to a call" "$("${mpirun[@]}" wirelap record -o trace -- many-calls 4000000 alone) - $plain" "" 200
}

long_trace() {
  local calls seconds kib
  for calls in 1000000 10000000; do
    rm -rf trace
    "${mpirun[@]}" time -f %M -o memory wirelap record -o trace -- many-calls $calls >/dev/null
    figure "MiB of a rank that records $calls calls" "$(<memory) / 1024" "" ""
    figure "MiB of a rank's file of $calls calls" "$(stat -c %s trace/traces/0.evt) / 2^20" "" ""
    command time -f '%e %M' -o used wirelap report trace >/dev/null
    read -r seconds kib <used
    figure "seconds for the profile of $calls calls a rank" "$seconds" "" ""
    figure "MiB for the profile of $calls calls a rank" "$kib / 1024" "" ""
    command time -f '%e %M' -o used "${mpirun[@]}" wirelap run replay --trace trace --backend mpi --quiet -o r.csv 2>/dev/null
    read -r seconds kib <used
    figure "seconds for a default replay of $calls calls a rank" "$seconds" "" ""
    figure "seconds of one sample of $calls calls a rank" "$(last_value time r.csv)" "" ""
    figure "MiB of a rank that replays $calls calls" "$kib / 1024" "" ""
  done
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
case $1 in
  step | predict | rewrite) "$1" ;;
  record) cost_of_recording ;;
  long-trace) long_trace ;;
esac
