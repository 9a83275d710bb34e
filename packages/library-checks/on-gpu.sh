#!/usr/bin/env bash
# Runs every case on both NVIDIA backends, and under compute-sanitizer, all at once. It needs only Node and a build.
# The logs go into the folder that it is given. LIMIT is how many seconds each part may take.
set -u
logs=${1:?Give a folder for the logs}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$logs"

start() {
  local name=$1
  shift
  { timeout "${LIMIT:-600}" "$@" || echo "FAIL with status $?"; } >"$logs/$name.log" 2>&1 &
}

# Its report of API errors would count the driver's probing for a kernel's parameters.
sanitizer=(compute-sanitizer --report-api-errors no --error-exitcode 1)
for part in 'gem[mv]' 'i?r?fft' conv2d 'pool2d|activation|softmax' attention 'spm[vm]|plans'; do
  name=${part//[^a-z]/}
  start "ptx-$name" node "$here/dist/check.js" ptx "^($part):"
  start "cuda-$name" node "$here/dist/check.js" cuda "^($part):"
  start "sanitizer-$name" "${sanitizer[@]}" node "$here/dist/check.js" ptx "^($part):"
done
wait
tail -n 2 "$logs"/*.log
! grep -q '^FAIL' "$logs"/*.log
