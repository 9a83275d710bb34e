# Squall on NVIDIA's GPUs. Build it from the repository's root, and run it with the NVIDIA Container Toolkit.
# The runtime image has NVRTC for the cuda backend. With version 12 it supports cards from Maxwell on.
ARG CUDA_IMAGE=nvidia/cuda:12.6.3-cudnn-runtime-ubuntu24.04

FROM node:22-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends cmake
WORKDIR /src
COPY . .
RUN npm ci && npm pack && mv squall-*.tgz /squall.tgz

FROM ${CUDA_IMAGE}
# The toolkit brings the OpenCL driver into the container, and not the file that names it.
RUN apt-get update && apt-get install --yes --no-install-recommends ocl-icd-libopencl1 \
  && rm -rf /var/lib/apt/lists/* \
  && mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 >/etc/OpenCL/vendors/nvidia.icd
COPY --from=build /usr/local/bin /usr/local/bin
COPY --from=build /usr/local/lib/node_modules /usr/local/lib/node_modules
COPY --from=build /squall.tgz /tmp/squall.tgz
# Through /node_modules, a program in any folder can import it. npm cannot install there itself.
RUN npm install --prefix /opt/squall --no-save --ignore-scripts /tmp/squall.tgz \
  && ln -s /opt/squall/node_modules /node_modules && rm -rf /tmp/squall.tgz /root/.npm
# Any user can write to /tmp, which then holds Squall's cache and the driver's.
ENV HOME=/tmp PATH=/node_modules/.bin:$PATH SQUALL_BACKENDS=ptx,cuda,opencl,wasm
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN mkdir --mode=1777 /data
WORKDIR /data
USER 1000:1000
ENTRYPOINT ["squall"]
