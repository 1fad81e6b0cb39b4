// The only import of ts-morph. Its bundled parser is all we use: a Project per file costs hundreds of times more.
export { ts } from 'ts-morph';
