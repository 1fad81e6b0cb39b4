import type picomatch from 'picomatch';

export type PathTest = (path: string) => boolean;

/** A pattern matches as a glob, as a folder, and letter for letter, so that `test/[id].test.ts` needs no escapes. */
export function pathTest(patterns: readonly string[]): PathTest {
  const plain = patterns.map(normalisePattern);
  const globs = plain.filter(isGlob).flatMap((glob) => (glob.endsWith('*') ? [glob] : [glob, `${glob}/**`]));
  const matchesGlob =
    globs.length > 0 ? (require('picomatch') as typeof picomatch)(globs, { dot: true, windows: false }) : undefined;
  return (anyPath) => {
    const path = anyPath.normalize();
    return plain.some((pattern) => isWithin(path, pattern)) || (matchesGlob?.(path) ?? false);
  };
}

export function isWithin(path: string, fileOrFolder: string): boolean {
  return fileOrFolder === '' || path === fileOrFolder || path.startsWith(`${fileOrFolder}/`);
}

export function normalisePattern(pattern: string): string {
  return pattern.normalize().replace(/^(?:\.\/)+|^\.$|\/+$/g, '');
}

export function isGlob(pattern: string): boolean {
  return /[*?[\]{}()\\]/.test(pattern);
}
