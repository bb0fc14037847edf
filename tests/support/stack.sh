#!/usr/bin/env bash
# Runs a command on libraries from conda-forge, in place of those that its programs were built with.
# They are fetched once, by micromamba, into .cache/stacks.
#
# Usage: stack.sh NAME COMMAND..., where NAME is one of these:
#   psm3         Intel's libfabric, with its provider psm3 alone. It looks for NICs itself, so run
#                it among the hosts of hosts.sh
#   intel-mpi    Intel MPI and its launcher, for programs that were built for MPICH
#   open-mpi-5   Open MPI 5 and its launcher, for programs that were built for Open MPI 4
#   ucx          the current release of UCX, which comes with that Open MPI
set -euo pipefail

stacks=$(realpath --canonicalize-missing "$(dirname "$0")/../../.cache/stacks")

# Usage: fetch FOLDER PACKAGE, which sets `prefix`.
fetch() {
  prefix=$stacks/$1
  mkdir -p "$stacks"
  exec {lock}<"$stacks"
  flock "$lock"
  [[ -f $prefix/complete ]] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$2" >&2
  touch "$prefix/complete"
  exec {lock}<&-
}

# Usage: use_library FILE NAME, which makes programs load that one library of `prefix` as NAME.
use_library() {
  mkdir -p "$prefix/as/$2"
  [[ -L $prefix/as/$2/$2 ]] || ln -s "../../lib/$1" "$prefix/as/$2/$2"
  export LD_LIBRARY_PATH=$prefix/as/$2${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

case $1 in
  psm3)
    fetch intel impi_rt=2021.17
    use_library libfabric.so.1 libfabric.so.1
    export FI_PROVIDER_PATH=$prefix/lib FI_PROVIDER=psm3
    ;;
  intel-mpi)
    fetch intel impi_rt=2021.17
    use_library libmpi.so.12 libmpich.so.12
    export I_MPI_ROOT=$prefix PATH=$prefix/bin:$PATH
    ;;
  open-mpi-5)
    fetch open-mpi-5 openmpi=5
    export PATH=$prefix/bin:$PATH LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    ;;
  ucx)
    fetch open-mpi-5 openmpi=5
    for library in libuc{p,t,s,m}.so.0 lib{ibverbs,rdmacm,efa}.so.1; do use_library "$library" "$library"; done
    ;;
  *)
    echo "stack.sh: unknown stack '$1'" >&2
    exit 2
    ;;
esac
exec "${@:2}"
