export * from '@squall/library-sdk';
