#!/usr/bin/env bash
# Packs wirelap's source with the libraries that clusters lack. They come from this machine's
# Debian or Ubuntu archive, whose signatures apt checks. It needs no root. Usage: make.sh [FOLDER]
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
version=$(sed -n 's/^project(wirelap VERSION \([^ ]*\).*/\1/p' "$root/CMakeLists.txt")
name=wirelap-$version-bundle

for program in apt-get dpkg-deb git; do
  command -v $program >/dev/null && continue
  echo "bundle: this needs $program; make the bundle on Debian 12, Ubuntu 22.04 or later" >&2
  exit 1
done
mkdir -p "${1:-.}"
archive=$(realpath "${1:-.}")/$name.tar.gz

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
third_party=$work/$name/third-party
mkdir -p "$work/lists/partial" "$work/downloads" "$third_party"

# With lists of its own, apt can fetch sources without a change to the system.
codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016
apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' "Release: $codename" |
  sort -u | awk '$3 ~ /^(main|universe)$/ { print "deb " $0; print "deb-src " $0 }' >"$work/sources.list"
own_lists=(-qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
echo "bundle: fetching the libraries of $codename" >&2
cd "$work/downloads"
apt-get "${own_lists[@]}" update >&2

# The libraries that must be compiled come as their authors' own archives.
apt-get "${own_lists[@]}" source --download-only hwloc fmtlib simdjson benchmark >&2
rm -f ./*.asc
mv ./*.orig.tar.* "$third_party"

# The other libraries are nothing but headers, which come with their licences and CMake packages.
boost=$(apt-cache "${own_lists[@]}" depends libboost-dev | sed -n 's/.*Depends: \(libboost[0-9.]\+-dev\)$/\1/p')
apt-get "${own_lists[@]}" download "$boost" libcli11-dev nlohmann-json3-dev libtomlplusplus-dev >&2
for package in *.deb; do dpkg-deb --extract "$package" headers; done
find headers \( -name '*.so' -o -name '*.a' \) -delete
tar -C headers/usr -czf "$third_party/headers.tar.gz" .

git -C "$root" ls-files -z | tar -C "$root" --null -T - -cf - | tar -C "$work/$name" -xf -
git -C "$root" describe --always --dirty --abbrev=12 --exclude='*' >"$work/$name/COMMIT"
cp "$root/cmake/bundle/install.sh" "$work/$name/install"
tar -C "$work" --owner=0 --group=0 -czf "$archive" "$name"
echo "$archive"
echo "bundle: on the cluster, run: tar xf $name.tar.gz && $name/install --prefix ~/wirelap" >&2
