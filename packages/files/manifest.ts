import { join } from 'node:path';

/** This package's own folder, seen from dist/packages/files. */
export const PACKAGE_ROOT = join(__dirname, '../../..');

export const { version: VERSION } = require('../../../package.json') as { version: string };
