#!/usr/bin/env bash
# Runs wirelap's checks of CUDA memory on this host, from the pack that this script lies in. It needs
# the GPU's driver, and no network or root. It goes on after a failure, and ends within 8 minutes.
# Usage: [LIBFABRIC=FOLDER] [PROVIDERS=LIST] check [LOG [PATTERN]]
#   LOG        gets all output, and is gpu-check.log by default
#   PATTERN    selects checks by their names
#   LIBFABRIC  the folder of a libfabric.so.1 that was built --with-cuda; the pack's was not
#   PROVIDERS  libfabric's providers to check, such as "shm efa"; shm by default
set -uo pipefail

pack=$(dirname "$(realpath "$0")")
log=$(realpath "${1:-gpu-check.log}") && : >"$log" || exit 2
selected=${2:-.}
seconds_in_all=465
seconds_each=40

export PATH=$pack/bin:$PATH
export LD_LIBRARY_PATH=${LIBFABRIC:+$LIBFABRIC:}$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export OPAL_PREFIX=$pack PMIX_PREFIX=$pack PRTE_PREFIX=$pack
export OMPI_MCA_opal_cuda_support=${OMPI_MCA_opal_cuda_support:-true}
# All traffic stays on this host.
export UCX_NET_DEVICES=lo FI_TCP_IFACE=lo OMPI_MCA_btl_tcp_if_include=lo
work=$(mktemp -d -p /dev/shm)
export TMPDIR=$work
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2

declare -A counts=([passed]=0 [skipped]=0 [FAILED]=0)

# Usage: check NAME PATTERN COMMAND..., which passes if the command succeeds and prints the pattern.
check() {
  local name=$1 pattern=$2 began=$SECONDS left=$((seconds_in_all - SECONDS)) verdict=FAILED detail
  shift 2
  [[ $name =~ $selected ]] || return
  printf '\n=== %s: %s\n' "$name" "$*" >>"$log"
  if ((left <= 0)); then
    detail="no time was left"
  else
    timeout --kill-after 5 $((left < seconds_each ? left : seconds_each)) "$@" </dev/null >output 2>&1
    local code=$?
    cat output >>"$log"
    detail=$(grep -aoE '[0-9]+ ok, [0-9]+ skipped, [0-9]+ failed' output | tail -n 1)
    if ((code == 0)) && grep -aqE "$pattern" output; then
      verdict=passed
    elif ((code == 1)) && [[ $detail == *" 0 failed" ]] && grep -aq 'no case could run' output; then
      verdict=skipped
    else
      detail="exit code $code${detail:+; $detail}"
    fi
  fi
  counts[$verdict]=$((counts[$verdict] + 1))
  printf '%-8s %-28s %3d s  %s\n' $verdict "$name" $((SECONDS - began)) "$detail" | tee -a "$log"
}

mpirun=(mpirun --allow-run-as-root --oversubscribe -n)

# Usage: [ranks=N] measure NAME ARGUMENTS_OF_RUN...
measure() {
  check "$1" ' 0 failed\. (Data|All data) verified' "${mpirun[@]}" "${ranks:-2}" wirelap run "${@:2}" --timeout 15s
}

# Usage: refused NAME PATTERN ARGUMENTS_OF_RUN..., for a run that must fail, and say why.
refused() {
  # shellcheck disable=SC2016
  check "$1" "$2" sh -c '"$@"; [ $? = 1 ]' sh "${mpirun[@]}" 2 wirelap run "${@:3}" --backend mpi --op send --memory cuda
}

briefly=(--samples 1 --passes 1 --iterations 2 --warmup 0)
# On both sides of the libraries' eager limits, and odd.
sizes=(--sizes "0,8,4100,1048584")

# Each group of operations has a launch of its own, so that a crash hides no other group.
operations_on() {
  local name=$1 on=(--backend "$2" "${briefly[@]}")
  measure "$name messages" latency flood "${on[@]}" "${sizes[@]}" --op send,ssend,exchange --memory cuda,cuda:host,host:cuda
  measure "$name put and get" latency flood "${on[@]}" "${sizes[@]}" --op put,get --memory cuda
  measure "$name put to the host" latency flood "${on[@]}" "${sizes[@]}" --op put,get --memory cuda:host,host:cuda
  measure "$name atomics" latency flood "${on[@]}" --sizes 8,4104 --op atomics --memory cuda
  ranks=3 measure "$name collectives" latency "${on[@]}" --sizes 8,65544 --op collectives --memory cuda
  ranks=3 measure "$name portable" latency "${on[@]}" --sizes 8,65544 --op collectives --algorithm portable --memory cuda
  measure "$name every operation" flood "${on[@]}" --sizes 8,64K --op send,exchange --verify-all --window 8 --memory cuda
  measure "$name other tests" overlap step chain stress links "${on[@]}" --sizes 64K --op send,exchange,bandwidth --work 20us --memory cuda
}

{
  date
  uname -a
  timeout --kill-after 2 10 nvidia-smi
  timeout --kill-after 2 10 ompi_info | grep -E 'Open MPI:|MCA.*cuda'
} >>"$log" 2>&1
check info 'cuda: [0-9]+ device' wirelap info

# Only Open MPI's osc ucx makes a window on a GPU, and it takes UCX by itself only beside an RDMA NIC.
export OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any
for pml in ob1 ucx; do OMPI_MCA_pml=$pml OMPI_MCA_osc=ucx operations_on "mpi $pml" mpi; done
unset OMPI_MCA_opal_common_ucx_tls OMPI_MCA_opal_common_ucx_devices
for provider in ${PROVIDERS:-shm}; do operations_on "ofi $provider" "ofi:$provider"; done
operations_on ucx ucx

measure "mpi persistent" latency flood --backend mpi "${briefly[@]}" --sizes 8,64K --op send,exchange,bcast,alltoall --persistent --memory cuda
measure "mpi beside the host" latency flood --backend mpi --op send --sizes 8,4M --memory host,cuda
check "osu latency" '^1048576 .*Pass' "${mpirun[@]}" 2 wirelap osu latency -d cuda D D -m 1M:1M -i 20 -c
check "osu bw" '^1048576 .*Pass' "${mpirun[@]}" 2 wirelap osu bw -d cuda H D -m 1M:1M -i 5 -c
check "osu allreduce" '^65536 .*Pass' "${mpirun[@]}" 2 wirelap osu allreduce -d cuda -m 64K:64K -i 20 -c
check imb '^ +65536 ' "${mpirun[@]}" 2 wirelap imb PingPong Bcast -mem_alloc_type device -msgsize 65536 -iter 20
check fixture 'memory:cuda' "${mpirun[@]}" 2 example-halo --backend mpi --memory cuda --benchmark_min_time=0.01
refused "too much memory" 'cannot allocate .* on cuda device' flood --sizes 1G --window 1024 --buffers distinct
CUDA_VISIBLE_DEVICES='' refused "no device" 'finds no device' latency --sizes 8

echo "${counts[passed]} passed, ${counts[skipped]} skipped, ${counts[FAILED]} failed, in $SECONDS s. All output is in $log" | tee -a "$log"
((counts[FAILED] == 0 && counts[passed] > 0))
