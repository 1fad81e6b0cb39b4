import { realPaths } from './unmocked';

/** This package's own folder, seen from dist/packages/io. */
export const PACKAGE_ROOT = realPaths.join(__dirname, '../../..');

/** A CommonJS copy of unbash, which the build makes. */
export const SHELL_PARSER = realPaths.join(PACKAGE_ROOT, 'dist/unbash/parser.js');

export const { version: VERSION } = require('../../../package.json') as { version: string };

/** The module name of the builder that this package ships. */
export const DEFAULT_BUILDER = 'spawn-ratchet/hermetic';
