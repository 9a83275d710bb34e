import { cudaLibrary, type Library } from '@squall/library-sdk';

const libraryOf = (name: string, stem: string): Library =>
  cudaLibrary({
    name,
    plugin: new URL(`../dist/${name.toLowerCase()}.node`, import.meta.url),
    files: [13, 12].map((version) => ({
      version,
      linux: `lib${stem}.so.${version}`,
      win32: `${stem}64_${version}.dll`,
    })),
    variable: `SQUALL_${name.toUpperCase()}_LIBRARY`,
    source: "the CUDA toolkit, 12 or later, or conda-forge's libcublas",
  });

export const cublas = libraryOf('cuBLAS', 'cublas');
export const cublasLt = libraryOf('cuBLASLt', 'cublasLt');
