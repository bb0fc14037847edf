#!/usr/bin/env bash
# Builds and installs wirelap from a bundle, where this file is `install`. It needs no root and no
# network.
set -euo pipefail

bundle=$(dirname "$(realpath "$0")")

usage() {
  cat <<'TEXT'
Usage: install --prefix DIR [OPTION...] [-DCMAKE_VARIABLE=VALUE...]
Builds wirelap on whichever of MPI, libfabric and UCX it finds. CC and CXX choose the compilers.
  --prefix DIR      where to install
  --mpi DIR         the MPI's prefix, where its mpicxx is not on PATH; or "none"
  --libfabric DIR   libfabric's prefix, where no module points to it; or "none"
  --ucx DIR         UCX's prefix, where no module points to it; or "none"
  --load MODULE     a module that wirelap's own must load, such as the MPI's; repeatable
  --build-dir DIR   where to build (default: build, in the bundle)
  --jobs N          compilers at a time (default: 4)
TEXT
}

fail() {
  echo "install: $1" >&2
  exit "${2:-1}"
}

prefix='' build=$bundle/build jobs=4 modules=() extra=()
settings=(-DWIRELAP_EVERY_BACKEND=AUTO)

# Usage: use_library OPTION PREFIX FILE_UNDER_IT CMAKE_VARIABLE FOLDER_FOR_IT
use_library() {
  if [[ $2 == none ]]; then
    settings+=("-D$1=OFF")
    return
  fi
  [[ -e $2/$3 ]] || fail "there is no $3 under '$2'" 2
  settings+=("-D$1=ON" "-D$4=$(realpath "$2/$5")")
}

while (($# > 0)); do
  case $1 in
    -h | --help) usage && exit ;;
    -D*) extra+=("$1") && shift && continue ;;
    --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
  esac
  value=${2:-}
  value=${value/#\~\//$HOME/}
  case $1 in
    --prefix | --mpi | --libfabric | --ucx | --load | --build-dir | --jobs) [[ -n $value ]] || fail "$1 needs a value" 2 ;;&
    --prefix) prefix=$(realpath -m "$value") ;;
    --mpi) use_library WIRELAP_MPI "$value" bin MPI_HOME . ;;
    --libfabric) use_library WIRELAP_OFI "$value" include/rdma/fabric.h WIRELAP_fabric_INCLUDE_DIR include ;;
    --ucx) use_library WIRELAP_UCX "$value" include/ucp/api/ucp.h WIRELAP_ucp_INCLUDE_DIR include ;;
    --load) modules+=("$value") ;;
    --build-dir) build=$(realpath -m "$value") ;;
    --jobs) jobs=$value ;;
    *) fail "unknown option '$1'; see --help" 2 ;;
  esac
  shift 2
done

[[ -n $prefix ]] || fail "say where to install, as in --prefix ~/wirelap" 2
[[ $jobs =~ ^[1-9][0-9]*$ ]] || fail "--jobs takes a number, and not '$jobs'" 2
[[ $prefix$build != *[\;{}\\]* ]] || fail "CMake or a module file cannot take a path with any of ; { } \\" 2
[[ -d $bundle/third-party ]] || fail "this is no bundle; make one with ./dev bundle, on a machine with a network"
for program in cmake make; do
  command -v $program >/dev/null || fail "$program is not on PATH; load its module"
done
export CC=${CC:-cc} CXX=${CXX:-c++}
$CXX -std=c++20 -fsyntax-only -x c++ - <<<'#include <coroutine>' 2>/dev/null ||
  fail "$CXX has no C++20 coroutines; load the module of a newer compiler, and set CC and CXX to it"
for folder in "$prefix" "$build"; do
  mkdir -p "$folder" || true
  [[ -d $folder && -w $folder ]] || fail "cannot write to '$folder'; choose another --prefix or --build-dir"
done

# Usage: step NAME COMMAND...
step() {
  echo "install: $1" >&2
  local log=$build/$1.log
  set +e
  (set -e && "${@:2}") >"$log" 2>&1
  local code=$?
  set -e
  ((code == 0)) && return
  tail -n 20 "$log" >&2
  fail "$1 failed; all of its output is in $log"
}

# Usage: unpack NAME. Unpacks that archive in a build folder of its own, and changes to that folder.
unpack() {
  mkdir -p "$build/$1" "$libraries/licences/$1"
  cd "$build/$1"
  [[ -n $(ls) ]] || cmake -E tar xf "$bundle/third-party/$1"*.tar.*
}

# This folder holds the libraries that an embedding program must link, apart from the user's own.
libraries=$prefix/lib/wirelap

build_hwloc() {
  unpack hwloc
  cd hwloc-*
  # The symbols get a prefix, so that they cannot be mixed up with the hwloc that the site's MPI uses.
  [[ -f Makefile ]] || ./configure --enable-static --disable-shared --with-pic --with-hwloc-symbol-prefix=wirelap_ \
    --disable-{libxml2,libudev,pci,cairo,opencl,cuda,nvml,rsmi,levelzero,gl,plugins}
  make -C hwloc -j "$jobs"
  make -C include install DESTDIR="$PWD/staged" includedir=/include
  mkdir -p "$libraries/lib"
  cp -Rp staged/include "$libraries"
  cp -p hwloc/.libs/libhwloc.a "$libraries/lib"
  cp COPYING "$libraries/licences/hwloc"
}

# Usage: build_with_cmake NAME CMAKE_ARGUMENT...
build_with_cmake() {
  unpack "$1"
  cd ./*/
  # Warnings are off, since Google Benchmark makes errors of those that newer compilers give.
  CXXFLAGS="${CXXFLAGS:-} -w" cmake -S . -B built -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_INSTALL_PREFIX="$libraries" -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
  cmake --build built --parallel "$jobs" --target install
  cp LICENSE* "$libraries/licences/$1"
}

unpack_headers() {
  unpack headers
  cp -R share/doc/. "$libraries/licences/headers"
}

configure_wirelap() {
  local boost=("$build"/headers/lib/*/cmake/Boost-*)
  # An earlier attempt may have found other libraries.
  rm -f "$build/wirelap/CMakeCache.txt"
  cmake -S "$bundle" -B "$build/wirelap" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$libraries;$build/headers" \
    -DBoost_DIR="${boost[0]}" -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
    "${settings[@]}" ${extra[@]+"${extra[@]}"}
}

write_module_file() {
  local version module
  version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/wirelap/CMakeCache.txt")
  mkdir -p "$prefix/share/modulefiles/wirelap"
  {
    echo '#%Module'
    echo "module-whatis {wirelap $version: communication benchmarks for MPI and the libraries beneath it}"
    for module in ${modules[@]+"${modules[@]}"}; do echo "module load {$module}"; done
    echo "prepend-path PATH {$prefix/bin}"
    echo "prepend-path CMAKE_PREFIX_PATH {$prefix}"
  } >"$prefix/share/modulefiles/wirelap/$version"
}

step headers unpack_headers
step hwloc build_hwloc
step fmt build_with_cmake fmtlib -DFMT_TEST=OFF -DFMT_DOC=OFF
step simdjson build_with_cmake simdjson
step benchmark build_with_cmake benchmark -DBENCHMARK_ENABLE_{TESTING,WERROR}=OFF -DBENCHMARK_INSTALL_DOCS=OFF
step configure configure_wirelap
sed -n 's/^-- wirelap: /install: /p' "$build/configure.log" >&2
step wirelap cmake --build "$build/wirelap" --parallel "$jobs" --target install
write_module_file

cat <<TEXT
wirelap is in $prefix/bin. To use it:
  module use $(printf %q "$prefix/share/modulefiles")
  module load wirelap
  wirelap info
TEXT
