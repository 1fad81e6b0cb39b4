import type { Overlay } from '../types';
import { inherit, pathsOf, read, type Context } from './context';

export const DEFAULT_PATH = '/usr/bin:/bin';
const EVERYWHERE = ['NODE_ENV', 'NODE_V8_COVERAGE'];

const ESSENTIALS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['__CF_USER_TEXT_ENCODING', 'DEVELOPER_DIR', 'SDKROOT'],
  win32: [
    ...[
      'SystemRoot',
      'SystemDrive',
      'windir',
      'ComSpec',
      'PATHEXT',
      'OS',
      'PROCESSOR_ARCHITECTURE',
      'NUMBER_OF_PROCESSORS',
    ],
    ...['PSModulePath', 'ALLUSERSPROFILE'],
    ...['ProgramData', 'ProgramFiles', 'ProgramFiles(x86)', 'ProgramW6432', 'CommonProgramFiles'],
  ],
};

// These load no code, open no port and add no output.
const HARMLESS_FLAG =
  /^--(?:enable-source-maps|no-warnings|no-deprecation|experimental-(?:vm-modules|(?:strip|transform)-types)|(?:max-(?:old|semi)-space-size|stack-trace-limit|disable-warning)=[\w]+)$/;
const TAKES_VALUE = /^(?:-r|--(?:require|import|(?:experimental-)?loader|stack-trace-limit|disable-warning))$/;
const PNP_LOADER = /^(?:-r|--(?:require|(?:experimental-)?loader))[= ].*[/\\]\.pnp\.(?:c?js|loader\.mjs)"?$/;

export function allowlist(context: Context): Overlay {
  const { platform, nodeFolder } = context;
  const path = read(context, 'PATH') ?? (platform === 'win32' ? undefined : DEFAULT_PATH);
  return {
    PATH: [nodeFolder, path].filter(Boolean).join(pathsOf(platform).delimiter),
    ...inherit(context, EVERYWHERE),
    ...inherit(context, ESSENTIALS[platform] ?? []),
    NODE_OPTIONS: harmlessNodeOptions(read(context, 'NODE_OPTIONS'), context.usesPnp),
  };
}

function harmlessNodeOptions(options: string | undefined, usesPnp: boolean): string | undefined {
  const words = options?.match(/(?:"(?:[^"\\]|\\.)*"|\S)+/g) ?? [];
  const kept: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const flag = TAKES_VALUE.test(word) ? `${word} ${words.shift()}` : word;
    const spelling = flag.replace(/^[\w-]+/, (name) => name.replaceAll('_', '-')).replace(' ', '=');
    if (HARMLESS_FLAG.test(spelling) || (usesPnp && PNP_LOADER.test(flag))) kept.push(flag);
  }
  return kept.join(' ') || undefined;
}
