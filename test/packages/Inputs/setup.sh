# shellcheck shell=bash
# Source this with a test's path. It unpacks the test into a temporary directory outside the
# checkout, and changes to it. The directory is removed at exit.
inputs=$(dirname "${BASH_SOURCE[0]}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
split-file "$1" "$work"
cp "$inputs/scale.c" "$work/scale.c"
cp "$inputs/scale.c" "$work/scale.cpp"
cd "$work" || return
unset LD_LIBRARY_PATH

# check_program PROGRAM: succeeds if it launches its nest on the simulator and prints the result.
check_program() {
  LOOPGRID_DEVICE=sim64 LOOPGRID_TRACE=1 "$1" >output 2>&1
  cat output
  grep -q '^loopgrid: launch scale.* device=sim64' output &&
    grep -qx 'OpenACC 202211, on the host: 1, last: 17' output
}

# is_static PROGRAM: succeeds if it does not load libloopgrid.so.
is_static() { ! grep libloopgrid <(llvm-readelf --needed-libs "$1"); }
