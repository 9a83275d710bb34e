#!/usr/bin/env bash
# Installs whatever the tests need in the place of a GPU and this machine lacks: PoCL, ptxas, LLVM, the vendors' headers,
# and the tools that build the native drivers; also Chromium, PyOpenCL, Redis and two linters. Afterwards, `source .devices/env`.
#
# System packages come from apt, through sudo if need be. NVIDIA's tools come from conda-forge into .devices/, which needs
# micromamba but no privileges. What cannot be installed is named at the end, and the rest is still set up.
set -euo pipefail

devices=$(cd "$(dirname "$0")/.." && pwd)/.devices
problems=()

has() { command -v "$1" >/dev/null; }

find_chromium() { command -v chromium-headless-shell || command -v chromium; }

# The one on PATH may not see the system's packages.
find_python() {
  local python
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import pyopencl' 2>/dev/null && command -v "$python" && return
  done
  return 1
}

missing_system_packages() {
  has c++ || echo g++
  has cmake || echo cmake
  has make || has ninja || echo make
  [[ -e /etc/OpenCL/vendors/pocl.icd ]] || echo pocl-opencl-icd ocl-icd-libopencl1
  has oclgrind || echo oclgrind
  [[ -e /usr/include/CL/cl.h ]] || echo opencl-c-headers
  [[ -e /usr/include/vulkan/vulkan_core.h ]] || echo libvulkan-dev
  [[ -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]] || echo vulkan-validationlayers
  [[ -e /usr/include/level_zero/ze_ddi.h ]] || echo libze-dev
  has llvm-config-14 && [[ -e /usr/include/llvm-14 ]] || echo llvm-14-dev
  find_chromium >/dev/null || echo chromium-headless-shell
  find_python >/dev/null || echo python3-pyopencl
  has redis-server || echo redis-server
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif [[ -t 0 ]]; then
    has sudo && sudo "$@"
  else
    has sudo && sudo --non-interactive "$@"
  fi
}

apt_install() {
  has apt-get && as_root apt-get update -qq &&
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}

# The files that are wanted stand alone, and their packages' dependencies are most of the CUDA toolkit.
conda_install() {
  has micromamba && micromamba create --yes --quiet --no-deps --override-channels --channel conda-forge --prefix "$@"
}

# Prints the folder of a file, from the first of the given folders that has it.
folder_with() {
  local file=$1 folder
  shift
  for folder; do
    [[ -e $folder/$file ]] && echo "$folder" && return
  done
  return 1
}

toolkit=${CUDA_PATH:-/usr/local/cuda}
find_ptxas() { folder_with ptxas "$toolkit/bin" "$devices/ptxas/bin"; }
find_cuda_headers() { folder_with cuda.h "$toolkit/include" /usr/include "$devices"/cuda-headers/targets/*/include; }

mkdir -p "$devices/pocl-cache"

read -ra packages <<<"$(missing_system_packages | xargs)"
if ((${#packages[@]} > 0)); then
  echo "Installing ${packages[*]}"
  apt_install "${packages[@]}" || problems+=("As root, install these or their equivalents: ${packages[*]}")
fi

# Its own build takes minutes. Unoptimised, as one file and with the shared libLLVM, it takes 20 seconds.
bindings=$devices/llvm-bindings/node_modules/llvm-bindings
build_llvm_bindings() {
  npm install --prefix "$devices/llvm-bindings" --silent --ignore-scripts --no-audit --no-fund \
    llvm-bindings@0.4.2 node-api-headers@1 &&
    mkdir -p "$bindings/build" &&
    find "$bindings/src" -name '*.cpp' -printf '#include "%p"\n' | sort |
    c++ -std=c++17 -w -shared -fPIC -DNAPI_VERSION=8 -o "$bindings/build/llvm-bindings.node" -x c++ - \
      -I"$bindings/include" -I"$bindings/../node-addon-api" -I"$bindings/../node-api-headers/include" \
      -I"$(llvm-config-14 --includedir)" -L"$(llvm-config-14 --libdir)" -lLLVM-14
}
has_llvm_bindings() { [[ -e $bindings/build/llvm-bindings.node ]]; }
if ! has_llvm_bindings; then
  echo 'Building llvm-bindings'
  # The downloads below leave a core idle.
  build_llvm_bindings &
fi

if ! has ptxas && ! find_ptxas >/dev/null; then
  echo 'Installing ptxas'
  conda_install "$devices/ptxas" 'cuda-nvcc-tools=13' || problems+=('For ptxas, install micromamba or the CUDA toolkit')
fi

# Version 13 has dropped Pascal and Volta.
if [[ ! -x $devices/ptxas-12/bin/ptxas ]]; then
  echo 'Installing ptxas 12'
  conda_install "$devices/ptxas-12" 'cuda-nvcc-tools=12' || problems+=('For ptxas 12, install micromamba')
fi

if ! find_cuda_headers >/dev/null; then
  echo 'Installing cuda.h'
  # The header is the same on every platform.
  conda_install "$devices/cuda-headers" 'cuda-cudart-dev_linux-64=13' ||
    problems+=('For cuda.h, install micromamba or the CUDA toolkit')
fi

# The headers of NVIDIA's libraries, and those that they include. The libraries themselves are gigabytes.
has_library_headers() { [[ -e $devices/library-headers/include/cudnn.h ]]; }
if ! has_library_headers; then
  echo "Installing the libraries' headers"
  conda_install "$devices/library-headers" libcublas-dev=13 libcufft-dev=12 libcudnn-dev=9 libcusparse-dev=12 \
    cuda-{cudart-dev,crt-dev,cccl}_linux-64=13 || problems+=("For the libraries' headers, install micromamba")
fi

# Debian's are older than cooperative matrices.
has_khronos_headers() { [[ -e $devices/khronos/include/vulkan/vulkan_core.h ]]; }
if ! has_khronos_headers; then
  echo "Installing Khronos's headers"
  conda_install "$devices/khronos" libvulkan-headers=1.4 spirv-headers=1.4 || problems+=("For Khronos's headers, install micromamba")
fi

# NVRTC 13 has dropped the oldest cards, so both versions are in use.
for version in 12 13; do
  [[ -e $devices/nvrtc-$version/lib/libnvrtc.so.$version ]] && continue
  echo "Installing NVRTC $version"
  conda_install "$devices/nvrtc-$version" "cuda-nvrtc=$version" "cuda-nvrtc-dev=$version" ||
    problems+=("For NVRTC $version, install micromamba")
done

# Debian's lavapipe stops long loops, and its PoCL takes no SPIR-V. Each of these gets a prefix of its own, with its LLVM.
find_lavapipe() { compgen -G "$devices/lavapipe/share/vulkan/icd.d/lvp_icd.*.json"; }
find_pocl_7() { folder_with pocl.icd "$devices/pocl-7/etc/OpenCL/vendors"; }
conda_install_with_dependencies() {
  echo "Installing ${*:2}"
  has micromamba && micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$devices/$1" "${@:2}" ||
    problems+=("For ${*:2}, install micromamba")
}
find_lavapipe >/dev/null || conda_install_with_dependencies lavapipe 'mesa-lavapipe=26'
find_pocl_7 >/dev/null || conda_install_with_dependencies pocl-7 'pocl-cpu=7.1'
# Squall gives this version's JIT another linker than the rest.
[[ -e $devices/llvm-17/lib/libLLVM-17.so ]] || conda_install_with_dependencies llvm-17 libllvm17

# It cross-compiles the native drivers, and its Clang compiles Metal source. Version 0.13 lacks a header for RISC-V.
[[ -x $devices/zig/bin/zig ]] || conda_install_with_dependencies zig 'zig=0.14'

[[ -x $devices/linters/bin/actionlint ]] || conda_install_with_dependencies linters actionlint shellcheck

wait
has_llvm_bindings || problems+=('For llvm-bindings, install npm and llvm-14-dev')

{
  # PoCL takes a second or more to build a kernel that it has not seen.
  printf 'export POCL_CACHE_DIR=%q\n' "$devices/pocl-cache"
  if folder=$(find_cuda_headers); then printf 'export SQUALL_CUDA_HEADERS=%q\n' "$folder"; fi
  if has_khronos_headers; then printf 'export SQUALL_TEST_KHRONOS_HEADERS=%q\n' "$devices/khronos/include"; fi
  if has_library_headers; then printf 'export SQUALL_TEST_LIBRARY_HEADERS=%q\n' "$devices/library-headers"; fi
  for version in 12 13; do
    library=$devices/nvrtc-$version/lib/libnvrtc.so.$version
    if [[ -e $library ]]; then printf 'export SQUALL_TEST_NVRTC_%s=%q\n' "$version" "$library"; fi
  done
  if [[ -x $devices/ptxas-12/bin/ptxas ]]; then printf 'export SQUALL_TEST_PTXAS_12=%q\n' "$devices/ptxas-12/bin/ptxas"; fi
  if file=$(find_lavapipe); then printf 'export SQUALL_TEST_LAVAPIPE=%q\n' "$file"; fi
  if folder=$(folder_with spirv-val "$devices/lavapipe/bin"); then printf 'export SQUALL_TEST_SPIRV_TOOLS=%q\n' "$folder"; fi
  if folder=$(find_pocl_7); then printf 'export SQUALL_TEST_POCL_7=%q\n' "$folder"; fi
  # Lavapipe brings a recent LLVM.
  if file=$(compgen -G "$devices/lavapipe/lib/libLLVM.so.*"); then printf 'export SQUALL_TEST_RECENT_LLVM=%q\n' "$file"; fi
  if file=$(compgen -G "$devices/llvm-17/lib/libLLVM-17.so"); then printf 'export SQUALL_TEST_LLVM_17=%q\n' "$file"; fi
  if has_llvm_bindings; then printf 'export SQUALL_TEST_LLVM_BINDINGS=%q\n' "$bindings"; fi
  if [[ -x $devices/zig/bin/zig ]]; then printf 'export SQUALL_TEST_ZIG=%q\n' "$devices/zig/bin/zig"; fi
  if file=$(find_chromium); then printf 'export SQUALL_TEST_CHROMIUM=%q\n' "$file"; fi
  if file=$(find_python); then printf 'export SQUALL_TEST_PYTHON=%q\n' "$file"; fi
  if folder=$(folder_with actionlint "$devices/linters/bin"); then printf 'export SQUALL_TEST_LINTERS=%q\n' "$folder"; fi
  # shellcheck disable=SC2016 # PATH is expanded when the file is sourced.
  if folder=$(find_ptxas); then printf 'export PATH="$PATH":%q\n' "$folder"; fi
} >"$devices/env"

if ((${#problems[@]} > 0)); then
  echo 'Some tests will be skipped until more is installed:' >&2
  printf -- '- %s\n' "${problems[@]}" >&2
  exit 1
fi
echo 'The devices are installed. To use them: source .devices/env'
