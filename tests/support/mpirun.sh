#!/usr/bin/env bash
# Starts ranks on this host as a site's launcher would, but even as root, on any number of cores,
# and on loopback only. Usage: mpirun.sh MPIEXEC ARGUMENTS...
set -euo pipefail

launcher=$1
shift
if [[ $("$launcher" --version 2>&1) == *HYDRA* ]]; then
  exec "$launcher" -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 "$@"
fi
export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
exec "$launcher" --allow-run-as-root --oversubscribe "$@"
