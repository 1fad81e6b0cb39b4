// What `registry: true` passes on. A box hides the user's settings files, so it gets filtered copies.
import type * as Util from 'node:util';
import { builtin, realPaths, realProcess } from '../../io';
import { PLATFORM } from '../builtins';
import { registryVariables } from '../layers/registry';
import type { Overlay } from '../types';
import { readText, realConfigFolder, realHome, writeText } from './files';
import {
  npmrcFor,
  pick,
  pickInEach,
  readIni,
  readToml,
  readYaml,
  tomlOf,
  yamlOf,
  type Settings,
} from './settings-files';

const { dirname, join } = realPaths;

/** Names a file in which `ratchet guard` saved the user's settings, before it hid or replaced them. */
export const SAVED_REGISTRY = 'SPAWN_RATCHET_REGISTRY';

const YARN_SETTING = /^(?:npmRegistryServer|https?Proxy|httpsCaFilePath|enableStrictSsl)$/;
const PNPM_SETTING = /^(?:registry|(?:https?P|p|noP)roxy|cafile|strictSsl)$/;

export interface RegistrySettings {
  variables: Overlay;
  /** The text of each file, by its path in the home. */
  homeFiles: Record<string, string>;
  cargoConfig: string;
}

export function registrySettings(parent: Overlay): RegistrySettings {
  const saved = readText(parent[SAVED_REGISTRY] ?? '');
  if (saved) return JSON.parse(saved) as RegistrySettings;
  const [home, config] = [realHome(parent), realConfigFolder(parent)];
  const fromEnvironment = registryVariables(parent);
  const npm = npmrcFor(npmrcPaths(parent), parent, npmSettingsIn(fromEnvironment));
  const mirror = typeof npm.settings.registry === 'string' ? npm.settings.registry : undefined;
  const pip = { ...(readIni(join(config, 'pip/pip.conf')).global as Settings) };
  const bun = { ...(readToml(join(home, '.bunfig.toml')).install as Settings) };
  const bunScopes = pickInEach(bun.scopes, /^url$/);
  const pnpm = readYaml(join(pnpmFolder(parent), 'config.yaml'));
  const go = readText(parent.GOENV ?? join(config, 'go/env'));
  const fromFiles = {
    ...Object.fromEntries(
      Object.entries(npm.settings).map(([key, value]) => [npmVariable(key), [value].flat().join('\n\n')]),
    ),
    ...(go && builtin<typeof Util>('node:util').parseEnv(go)),
    ...Object.fromEntries(
      Object.entries(pip).map(([key, value]) => [`PIP_${key.replaceAll('-', '_').toUpperCase()}`, value]),
    ),
    COREPACK_NPM_REGISTRY: mirror?.replace(/\/$/, ''),
    BUN_CONFIG_REGISTRY: typeof bun.registry === 'string' ? bun.registry : (bun.registry as Overlay | undefined)?.url,
  };
  const uv = pick(readToml(join(config, 'uv/uv.toml')), /^(?:(?:extra-)?index(?:-url)?|native-tls|system-certs)$/);
  return {
    variables: { ...registryVariables(fromFiles), ...fromEnvironment },
    homeFiles: {
      '.npmrc': npm.text,
      '.yarnrc':
        readText(join(home, '.yarnrc'))
          .match(/^"?(?:@\S+:)?registry"? .+/gm)
          ?.join('\n') ?? '',
      '.yarnrc.yml': yarnSettings(readYaml(join(home, '.yarnrc.yml')), mirror),
      '.config/pnpm/auth.ini': npmrcFor([join(pnpmFolder(parent), 'auth.ini')], parent).text,
      '.config/pnpm/config.yaml': yamlOf({
        ...pick(pnpm, PNPM_SETTING),
        registries: pickInEach(pnpm.registries, /^scopes$/),
      }),
      '.config/.bunfig.toml': bunScopes ? tomlOf({ install: { scopes: bunScopes } }) : '',
      '.config/uv/uv.toml': tomlOf(uv),
    },
    cargoConfig: cargoSettings(readToml(join(parent.CARGO_HOME ?? join(home, '.cargo'), 'config.toml'))),
  };
}

/** What the box has in those files already comes last, and so wins. */
export function writeRegistryFiles(
  { homeFiles, cargoConfig }: RegistrySettings,
  home: string,
  cargoHome: string,
): void {
  const files = Object.entries(homeFiles).map(([name, text]) => [join(home, name), text] as const);
  for (const [path, text] of [...files, [join(cargoHome, 'config.toml'), cargoConfig] as const]) {
    const existing = readText(path);
    const canJoin = existing === '' || !/\.(?:toml|ya?ml)$/.test(path);
    if (text && canJoin && !existing.includes(text)) writeText(path, `${text.trimEnd()}\n${existing}`);
  }
}

/** Where pnpm keeps the user's settings. A box sets XDG_CONFIG_HOME, so there it is `.config/pnpm` on every system. */
function pnpmFolder(parent: Overlay): string {
  if (parent.XDG_CONFIG_HOME === undefined && PLATFORM === 'darwin')
    return join(realHome(parent), 'Library/Preferences/pnpm');
  if (parent.XDG_CONFIG_HOME === undefined && PLATFORM === 'win32' && parent.LOCALAPPDATA)
    return join(parent.LOCALAPPDATA, 'pnpm/config');
  return join(realConfigFolder(parent), 'pnpm');
}

function npmrcPaths(parent: Overlay): string[] {
  const { execPath } = realProcess;
  const prefix = PLATFORM === 'win32' ? dirname(execPath) : dirname(dirname(execPath));
  return [
    parent.npm_config_globalconfig ?? parent.NPM_CONFIG_GLOBALCONFIG ?? join(prefix, 'etc', 'npmrc'),
    join(pnpmFolder(parent), 'rc'),
    parent.npm_config_userconfig ?? parent.NPM_CONFIG_USERCONFIG ?? join(realHome(parent), '.npmrc'),
  ];
}

function npmVariable(key: string): string {
  return `npm_config_${key.startsWith('@') ? key : key.replaceAll('-', '_')}`;
}

function npmSettingsIn(variables: Overlay): Settings {
  return Object.fromEntries(
    Object.entries(pick(variables, /^npm_config_/i)).map(([name, value]) => {
      const key = name.slice('npm_config_'.length);
      return [key.startsWith('@') ? key : key.toLowerCase().replaceAll('_', '-'), value];
    }),
  );
}

/** Yarn 2 and later read no npmrc, so they get npm's mirror unless they have one of their own. */
function yarnSettings(own: Settings, mirror: string | undefined): string {
  const npmScopes = pickInEach(own.npmScopes, /^npmRegistryServer$/);
  const settings: Settings = { npmRegistryServer: mirror, ...pick(own, YARN_SETTING), npmScopes };
  const servers = [settings, ...Object.values({ ...npmScopes })].map((each) => (each as Settings).npmRegistryServer);
  const plainHosts = servers.flatMap((url) => /^http:\/\/(?:.*@)?([^:/]+)/.exec(String(url))?.[1] ?? []);
  return yamlOf({ ...settings, unsafeHttpWhitelist: plainHosts.length > 0 ? [...new Set(plainHosts)] : undefined });
}

function cargoSettings({ source, registries, http }: Settings): string {
  return tomlOf({
    source,
    registries: pickInEach(registries, /^(?:index|protocol)$/),
    http: http && pick(http, /^(?:proxy|cainfo)$/),
  });
}
