export * from '@squall/library-cudnn';
