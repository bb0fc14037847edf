#!/usr/bin/env bash
# Makes a bundle and installs it as a cluster's user would: without root, a network, or the packages
# that it replaces. First on libfabric 1.15 alone, then on MPICH and the UCX that a module points to.
# That last program also runs between hosts, on MPICH and on Intel MPI. Needs root and micromamba.
# Usage: [CXX=COMPILER] bundle.sh [OPTION_OF_INSTALL...]
set -euo pipefail

self=$(realpath "$0")
root=$(dirname "$(dirname "$self")")

hidden=('libboost*' 'libbenchmark*' 'libcli11*' 'libfmt*' 'nlohmann*' 'libtomlplusplus*' 'libsimdjson*'
  catch2 libhwloc-dev libfabric-dev libucx-dev libopenmpi-dev openmpi-bin pkgconf pkgconf-bin pkg-config ninja-build git)

record_on_mpich() {
  local source=$PWD mpirun=(timeout 120 "$PWD/tests/support/mpirun.sh" mpiexec.mpich -n 2) binding
  mkdir ~/recorded && cd ~/recorded
  mpicxx.mpich -std=c++20 -o program "$source/tests/bench/record/recorded_program.cpp"
  [[ $("${mpirun[@]}" wirelap record -o trace -- ./program everything) == "$("${mpirun[@]}" ./program everything)" ]]
  wirelap run replay --trace trace --backend mpi,ucx --calls recorded,overlapped --samples 1 | grep '4 ok'
  for binding in MODULE F08 MPIF; do
    mpifort.mpich -w -fallow-argument-mismatch "-D$binding" -o heat "$source/bench/figures/application/heat.F90"
    "${mpirun[@]}" wirelap record -o "$binding" -- ./heat 3
    [[ $(wirelap report "$binding" | grep -cE '^ +MPI_\w+ +6 ') == 5 ]]
  done
}

# Only MPICH's own refusal gives the words on falling back, so they show that a choice has an effect.
tune_on_mpich() {
  wirelap run latency --backend mpi --op collectives,reduce-scatterv --sizes 8 --mpi-algorithm all \
    --samples 1 --iterations 2 --warmup 0 | tr -s '\n ' ' ' >forced
  grep -q '\[mpi reduce_scatter_allgather; 8\]: [^:]*would fall back.* 0 failed' forced
  grep -q 'mpi scatter_ring_allgather .*mpi tsp_recexch_multiple_buffer ' forced
  wirelap run tune --op bcast --sizes 8 --passes 4 --rules rules | grep 'This MPI reads no rules file'
}

as_user() {
  set -x
  cd "$HOME"
  tar xf ../wirelap-*.tar.gz
  cd wirelap-*
  { ./dev build 2>&1 || true; } | grep 'Without root, run ./dev bundle'

  ./install --prefix "$HOME/my tools" --mpi none --libfabric "$HOME/../site/libfabric" --jobs "$(nproc)" "$@" 2>&1 | tee ../log
  grep -q 'WITHOUT UCX' ../log
  eval "$(modulecmd bash use "$HOME/my tools/share/modulefiles")"
  eval "$(modulecmd bash load wirelap)"
  wirelap info | tee ../info
  grep -q 'libfabric 1\.15' ../info
  grep -qF "commit $(<COMMIT)" ../info
  tests/short_pass.sh wirelap
  wirelap report tests/formats/results-v1.json >../report
  [[ -s $HOME/my\ tools/lib/wirelap/licences/simdjson/LICENSE ]]
  ldd "$HOME/my tools/bin/wirelap" >../linked
  [[ $(<../linked) != *libmpi* ]]
  wirelap run --op send,put --sizes 8 -n 3 --samples 6 --iterations 4 --warmup 0 >../run
  grep -q '8 ok' ../run
  grep -q 'ofi:shm' ../run
  [[ $* != *-O0* ]] || grep -q 'debug build' ../run
  # The module alone lets a program of the user's find wirelap, and all that it links.
  mkdir ../consumer
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(consumer CXX)' 'find_package(wirelap REQUIRED)' \
    "add_executable(halo $PWD/bench/examples/halo.cpp)" 'target_link_libraries(halo wirelap::gbench)' >../consumer/CMakeLists.txt
  cmake -S ../consumer -B ../consumer/build
  cmake --build ../consumer/build
  ../consumer/build/halo --benchmark_filter=/64/ --benchmark_min_time=0.001

  cp "$HOME/my tools/bin/wirelap" ~/without-mpi
  CPATH=$HOME/../site/ucx/include ./install --prefix "$HOME/my tools" --mpi "$HOME/../site/mpich" --jobs "$(nproc)" "$@" \
    -DWIRELAP_GBENCH=OFF 2>&1 | tee ../log
  grep -q 'WITHOUT libfabric' ../log
  grep -q 'with UCX: .*/site/ucx/lib/' ../log
  export UCX_NET_DEVICES=lo
  tests/short_pass.sh wirelap
  # This MPICH links the system's UCX, so the back end takes that too.
  wirelap info | grep 'ucx: UCX 1\.13'
  record_on_mpich
  tune_on_mpich
}

# The system's folders are overlaid, so the packages vanish only here.
in_namespaces() {
  local work=$1
  shift
  ip link set lo up
  mkdir "$work"/{changes,scratch}
  mount -t overlay overlay -o "lowerdir=/usr,upperdir=$work/changes,workdir=$work/scratch" /usr
  dpkg-query -W -f '${db:Status-Status} ${binary:Package}\n' "${hidden[@]}" 2>/dev/null |
    awk '$1 == "installed" { print $2 }' >"$work/hidden" || true
  xargs dpkg-query -L <"$work/hidden" | grep '^/usr/' | xargs -d '\n' rm -f 2>/dev/null || true
  [[ ! -e /usr/include/fmt/format.h && ! -e /usr/include/hwloc.h && ! -e /usr/include/simdjson.h && ! -e /usr/bin/pkg-config ]]
  mount --bind /dev/null /var/lib/dpkg/status
  install -m 755 "$self" "$work/test.sh"
  install -d -o nobody "$work/home"
  setpriv --reuid nobody --regid nogroup --clear-groups \
    env -i PATH=/usr/bin:/bin HOME="$work/home" CXX="${CXX:-c++}" "$work/test.sh" --as-user "$@"
}

case ${1:-} in
  --as-user) as_user "${@:2}" ;;
  --in-namespaces) in_namespaces "${@:2}" ;;
  *)
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    chmod 755 "$work"
    "$root/dev" bundle "$work"
    micromamba create --quiet --yes --always-copy --prefix "$work/site/libfabric" --channel conda-forge libfabric=1.15.2
    micromamba create --quiet --yes --always-copy --prefix "$work/site/ucx" --channel conda-forge ucx
    mkdir -p "$work/site/mpich/bin"
    for program in mpicxx mpiexec; do ln -s "/usr/bin/$program.mpich" "$work/site/mpich/bin/$program"; done
    ln -s /usr/bin/hydra_pmi_proxy "$work/site/mpich/bin"
    unshare --net --mount "$self" --in-namespaces "$work" "$@"
    "$root/tests/support/slurm.sh" 2 "srun --mpi=pmix -N 2 $work/home/without-mpi run --sizes 8" |
      grep '^Summary of 2 ranks on 2 hosts'
    on_mpich=$work/home/my\ tools/bin/wirelap
    # The recorder of one MPI refuses the program of another.
    mpicxx.openmpi -o "$work/on-open-mpi" "$root/bench/figures/application/many_calls.cpp"
    { "$on_mpich" record -o "$work/refused" -- "$work/on-open-mpi" 0 2>&1 || true; } | grep 'uses another MPI'
    export UCX_TLS=self,tcp FI_PROVIDER=tcp
    LAUNCHER=mpiexec.mpich "$root/tests/support/hosts.sh" 2 ". ${root@Q}/tests/short_pass.sh ${on_mpich@Q}"
    briefly="timeout 60 ${on_mpich@Q} run latency --op barrier --mode blocking --samples 1 --iterations 2 --warmup 0"
    LAUNCHER=mpiexec.mpich "$root/tests/support/hosts.sh" 2 "
      UCX_NET_DEVICES=eth0 across $briefly --op send --sizes 8 --backend mpi,ucx" | tr -s '\n ' ' ' |
      grep -o "send between hosts through UCX's TCP (tcp/eth0).*latency send: [^.]*\. Both took the same path"
    mpicxx.mpich -shared -fPIC -o "$work/late-rank.so" "$root/tests/support/late_rank.cpp"
    LAUNCHER=mpiexec.mpich "$root/tests/support/hosts.sh" 2 "
      across env LD_PRELOAD=$work/late-rank.so $briefly >/dev/null"
    c++ -shared -fPIC -o "$work/libprivate-fi.so" "$root/tests/support/private_ucx.cpp" -lucp
    LAUNCHER=mpiexec "$root/tests/support/stack.sh" intel-mpi "$root/tests/support/hosts.sh" 2 "
      ${on_mpich@Q} info | grep 'mpi: Intel'; ${on_mpich@Q} info | grep 'library .*/site/ucx/lib/'
      . ${root@Q}/tests/short_pass.sh ${on_mpich@Q}
      FI_PROVIDER_PATH=$work across $briefly | grep 'closed its endpoint'"
    echo "bundle: passed"
    ;;
esac
