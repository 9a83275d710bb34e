export * from '@squall/library-cublas';
