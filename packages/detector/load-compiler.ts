// What `#compiler` is at run time. For the type checker it is ts-morph.
import { isAscii } from 'node:buffer';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { readSealed, writeSealed } from '../files/sealed';
import { userCacheIn } from '../files/user-cache';

/** A plain copy: the compiler exports everything through getters, which are slow in a loop over every node. */
export const ts: unknown = Object.fromEntries(
  Object.entries(loadBundledCompiler() ?? (require('ts-morph') as { ts: object }).ts),
);

/**
 * The parser that ts-morph bundles is all we use. Loading it alone, from V8's compiled form, takes a fraction of the time
 * that ts-morph does. Undefined if a release of ts-morph keeps it elsewhere.
 */
function loadBundledCompiler(): object | undefined {
  const path = bundledCompilerPath();
  if (path === undefined) return undefined;
  const source = fs.readFileSync(path);
  const cachePath = compiledFormPath();
  const key = [path, source.length, process.versions.v8, process.arch].join();
  const cachedData = cachePath === undefined ? undefined : readSealed(cachePath, key);
  const script = new Script(
    `(function (exports, require, module, __filename, __dirname) {${source.toString(isAscii(source) ? 'latin1' : 'utf8')}\n})`,
    {
      filename: path,
      cachedData,
    },
  );
  const module = { exports: {} };
  (script.runInThisContext() as (...args: unknown[]) => void)(
    module.exports,
    createRequire(path),
    module,
    path,
    dirname(path),
  );
  // Saved last, so that it holds the functions that parsing has compiled.
  if (cachePath !== undefined && (!cachedData || script.cachedDataRejected))
    process.once('exit', () => writeSealed(cachePath, key, script.createCachedData()));
  return module.exports;
}

function bundledCompilerPath(): string | undefined {
  try {
    return createRequire(require.resolve('ts-morph')).resolve('@ts-morph/common/dist/typescript.js');
  } catch {
    return undefined;
  }
}

function compiledFormPath(): string | undefined {
  if (process.env.NODE_DISABLE_COMPILE_CACHE || process.versions.bun || process.versions.deno) return undefined;
  try {
    const { folder, isPrivate } = userCacheIn(process.env.SPAWN_RATCHET_TMP ?? tmpdir(), fs);
    return isPrivate ? join(folder, `parser-${cachedDataVersionTag()}`) : undefined;
  } catch {
    return undefined;
  }
}
