import { posix } from 'node:path';
import { isRelative, modulePath } from '../../packages/detector/modules';
import { decodeSource } from '../../packages/files/text';
import type { Project } from '../project';

const SPECIFIER = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*['"`]([^'"`\n]+)['"`]/g;
const TEST_NAME = /[._-](?:test|spec|e2e|eval|cy)\.[^./]+$/;
const DECLARES_TESTS = /^\s*(?:Deno\.test|describe|suite|test|it)\b[.\w]*\s*[(`]/m;

/** Who imports whom among a project's files. It reads text, not syntax: a wrong edge only runs one test too many. */
export class Importers {
  private readonly direct = new Map<string, string[]>();
  private readonly imported = new Map<string, string[]>();
  private readonly declaresTests = new Set<string>();
  private readonly packageNames = new Map<string, string>();

  constructor({ snapshot, files }: Project) {
    const manifests = snapshot.paths.filter((path) => path.endsWith('/package.json'));
    for (const [path, bytes] of snapshot.read(manifests)) {
      const name = /"name"\s*:\s*"([^"]+)"/.exec(decodeSource(bytes))?.[1];
      if (name) this.packageNames.set(posix.dirname(path), name);
    }
    for (const [file, bytes] of snapshot.read(files)) {
      const text = decodeSource(bytes);
      if (DECLARES_TESTS.test(text)) this.declaresTests.add(file);
      for (const [, specifier = ''] of text.matchAll(SPECIFIER)) {
        const key = isRelative(specifier) ? modulePath(posix.join(posix.dirname(file), specifier)) : specifier;
        const importers = this.direct.get(key) ?? [];
        this.direct.set(key, importers);
        importers.push(file);
      }
    }
    for (const file of files) {
      for (const importer of this.importersOf(file))
        this.imported.set(importer, [...(this.imported.get(importer) ?? []), file]);
    }
  }

  /** The tests that exercise a file: itself, if it is one, and every test that imports it, however indirectly. */
  testsOf(file: string): string[] {
    const reached = new Set([file]);
    for (const each of reached) for (const importer of this.importersOf(each)) reached.add(importer);
    return [...reached].filter((each) => this.isTest(each)).sort();
  }

  /** The files in scope that a file imports, however indirectly. */
  importsOf(file: string): string[] {
    const reached = new Set(this.imported.get(file));
    for (const each of reached) for (const next of this.imported.get(each) ?? []) reached.add(next);
    return [...reached];
  }

  isTest(file: string): boolean {
    return TEST_NAME.test(file) || (this.declaresTests.has(file) && this.importersOf(file).length === 0);
  }

  private importersOf(file: string): string[] {
    // The entry of a workspace package of helpers is imported by the package's name.
    const folder = /^(.*?)\/(?:src\/|lib\/)?index\.[^./]+$/.exec(file)?.[1];
    const name = folder === undefined ? undefined : this.packageNames.get(folder);
    return [modulePath(file), name].flatMap((key) => (key === undefined ? [] : (this.direct.get(key) ?? [])));
  }
}
