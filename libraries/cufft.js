export * from '@squall/library-cufft';
