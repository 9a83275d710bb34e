import { cudaLibrary, floatTypeOf, type FloatArray, type FloatType } from '@squall/library-sdk';

export const cudnn = cudaLibrary({
  name: 'cuDNN',
  plugin: new URL('../dist/cudnn.node', import.meta.url),
  files: [13, 12].map((version) => ({ version, linux: 'libcudnn.so.9', win32: 'cudnn64_9.dll' })),
  variable: 'SQUALL_CUDNN_LIBRARY',
  source: "cuDNN 9, from NVIDIA or as conda-forge's libcudnn",
});

/** The one type that all of a routine's arrays must have. */
export function commonTypeOf(
  arrays: Record<string, FloatArray>,
  allowed: readonly FloatType[] = ['f32', 'f64', 'f16', 'bf16'],
): FloatType {
  const [first, ...others] = Object.entries(arrays);
  const type = floatTypeOf(...first, allowed);
  for (const other of others) floatTypeOf(...other, [type]);
  return type;
}
