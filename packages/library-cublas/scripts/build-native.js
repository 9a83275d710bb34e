import { buildAddons } from '@squall/drivers-native/build';

buildAddons(new URL('..', import.meta.url), ['cublas', 'cublaslt']);
