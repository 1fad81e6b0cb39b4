import { posix } from 'node:path';
import { libraryNamed } from './catalogue';
import { isRelative } from './modules';
import type { Site } from './site';

export const DROP_INS = new Set(['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork']);

/** What is wrong at a site, as the start of a sentence. */
export function nameOf({ kind, module, api }: Pick<Site, 'kind' | 'module' | 'api'>): string {
  const name = api === 'default' || api === '*' || api === module ? module : `${module}.${api}`;
  if (kind === 'export') return `export of ${name}`;
  return kind === 'ambient-env' ? 'process.env passed to the builder' : name;
}

/** What to write instead, in the module syntax of the site's own file. */
export function adviceFor(site: Site, builder: string, text: string): string {
  if (site.kind === 'ambient-env') {
    return 'Pass only the variables that the child needs, such as env: { CI: process.env.CI }.';
  }
  const library = libraryNamed(site.module);
  const dropIn = library && DROP_INS.has(site.api) ? site.api : 'spawn';
  const name = library?.adapter ?? library?.replacement ?? dropIn;
  const specifier = `'${builderSpecifier(builder, site.file, text)}'`;
  const statement = isCommonJs(site.file, text)
    ? `const { ${name} } = require(${specifier})`
    : `import { ${name} } from ${specifier}`;
  return library?.adapter ? `Wrap ${site.module} with the builder: ${statement}` : `Use the builder: ${statement}`;
}

/** A builder in the repository is imported by a relative path, with the kind of extension that the file already uses. */
export function builderSpecifier(builder: string, file: string, text: string): string {
  if (!isRelative(builder)) return builder;
  const path = posix.relative(posix.join('/', posix.dirname(file)), posix.join('/', builder));
  const specifier = isRelative(path) ? path : `./${path}`;
  const siblings = [...text.matchAll(/\bfrom\s*['"](\.\.?\/[^'"]*)['"]/g)].map(([, sibling = '']) =>
    posix.extname(sibling),
  );
  if (siblings.length === 0 || siblings.some((extension) => /^\.[cm]?ts$/.test(extension))) return specifier;
  const namesOutput = siblings.some((extension) => /^\.[cm]?js$/.test(extension));
  return namesOutput ? specifier.replace(/\.([cm]?)tsx?$/, '.$1js') : specifier.replace(/\.tsx?$/, '');
}

export function isCommonJs(file: string, text: string): boolean {
  if (file.endsWith('.cjs')) return true;
  if (/\.m[jt]s$/.test(file) || /^\s*(?:import\s*[\w${*'"]|export\s)/m.test(text)) return false;
  return /\brequire\s*\(|\bmodule\.exports\b/.test(text);
}
