# shellcheck shell=bash
# shellcheck disable=SC2034 # each script uses some of the lists
# Shared definitions for the scripts here and in benchmarks/. Source it.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
script_arguments=("$@")

# Debian's packages for building Loopgrid and compiling a program with it. GCC 16 and CMake 4.4 are
# prerequisites, which Debian 12 does not have.
build_packages=(ninja-build libc6-dev clang-22 clang-tools-22 libclang-22-dev libclang-cpp22-dev
  llvm-22-dev lld-22 libomp-22-dev libpolly-22-dev rocm-device-libs libelf-dev libhsa-runtime-dev
  libboost-context-dev)
# For a build directory with LOOPGRID_TESTS, and for lit.
lit_packages=("${build_packages[@]}" python3 llvm-22-tools libgtest-dev libgmock-dev
  libclang-rt-22-dev)
cpack_packages=(dpkg-dev file)

# require_packages PACKAGE...: installs those that are missing. With LOOPGRID_HIDE_PACKAGES=1 it then
# restarts the script with all other packages hidden, so each script calls it once, first.
require_packages() {
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq --no-install-recommends "${missing[@]}"
  fi >&2
  [[ ${LOOPGRID_HIDE_PACKAGES-} != 1 ]] ||
    LOOPGRID_HIDE_PACKAGES=0 exec "$root/utils/hide-packages" "$@" -- "$0" "${script_arguments[@]}"
}

# configure_loopgrid [CMAKE-OPTION...]: sets up build/, or changes its options.
configure_loopgrid() {
  [[ -f $root/build/CMakeCache.txt ]] || set -- -G Ninja "$@"
  # shellcheck disable=SC2086 # a list of options
  cmake -S "$root" -B "$root/build" --log-level=WARNING ${LOOPGRID_CMAKE_OPTIONS-} "$@"
}

# build_loopgrid TARGET...: builds in build/.
build_loopgrid() {
  [[ -f $root/build/cmake_install.cmake ]] || configure_loopgrid
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@"
}

# copy_runtime DIR: copies libloopgrid and its dependencies, except libc, libm and libgcc_s.
copy_runtime() {
  mkdir -p "$1"
  cp -P "$root"/build/lib/libloopgrid.so* "$1"
  ldd "$root/build/lib/libloopgrid.so" |
    awk '/=>/ && $1 !~ /^lib(c|m|gcc_s)\.so/ {print $3}' | xargs -r -d '\n' cp -t "$1"
}
