# Squall on a CPU, through OpenCL (PoCL), LLVM and WebAssembly. Build it from the repository's root.
FROM node:22-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends cmake
WORKDIR /src
COPY . .
RUN npm ci && SQUALL_ADDONS=opencl,llvm npm pack && mv squall-*.tgz /squall.tgz

FROM node:22-bookworm-slim
# PoCL brings libLLVM with it.
RUN apt-get update && apt-get install --yes --no-install-recommends ocl-icd-libopencl1 pocl-opencl-icd \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /squall.tgz /tmp/squall.tgz
# Through /node_modules, a program in any folder can import it. npm cannot install there itself.
RUN npm install --prefix /opt/squall --no-save --ignore-scripts /tmp/squall.tgz \
  && ln -s /opt/squall/node_modules /node_modules && rm -rf /tmp/squall.tgz /root/.npm
# Any user can write to /tmp, which then holds Squall's cache and PoCL's.
ENV HOME=/tmp PATH=/node_modules/.bin:$PATH SQUALL_BACKENDS=opencl,llvm,wasm SQUALL_DEVICE=opencl
RUN mkdir --mode=1777 /data
WORKDIR /data
USER 1000:1000
ENTRYPOINT ["squall"]
