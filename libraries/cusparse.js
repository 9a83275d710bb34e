export * from '@squall/library-cusparse';
