import type { Overlay, Policy } from './types';

export type FullPolicy = Required<Policy>;

export const NO_POLICY: FullPolicy = { preserve: [], overrides: {}, require: [], caches: 'shared', registry: false };

const REFUSALS: [what: string, names: RegExp, remedy: string][] = [
  ['a proxy setting', /(?:^|_)PROXY$/i, 'For a suite that really installs, use registry: true.'],
  [
    'a loader hook',
    /^(?:(?:npm_config_)?NODE_OPTIONS|BUN_OPTIONS|LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV|BASH_FUNC_.*|ENV|ZDOTDIR|PROMPT_COMMAND|PYTHONSTARTUP|RUBYOPT|PERL5OPT|JAVA_TOOL_OPTIONS|(?:JDK)?_JAVA_OPTIONS)$/i,
    'Give the value that children need in overrides.',
  ],
  [
    'a credential',
    /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|ASKPASS)S?(?:_|$)|(?:^|_)(?:KEY|AUTH|PAT|PASS|COOKIE)(?:_|$)/i,
    'Give a made-up value in overrides, or pass the real one there on purpose.',
  ],
];

const isNames = (value: unknown): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string');

const CHECKS: Record<keyof Policy, [isValid: (value: unknown) => boolean, expected: string]> = {
  preserve: [isNames, 'a list of variable names'],
  require: [isNames, 'a list of variable names'],
  overrides: [isRecord, 'an object of names and values'],
  caches: [(value) => value === 'shared' || value === 'cold', "'shared' or 'cold'"],
  registry: [(value) => typeof value === 'boolean', 'true or false'],
};

/** No message shows a value. `source` says where the policy was written. */
export function validatePolicy(
  policy: unknown,
  source: string,
  keys: string[] = Object.keys(CHECKS),
): asserts policy is Policy {
  const fail = (message: string): never => {
    throw new Error(`${source}: ${message}`);
  };
  if (!isRecord(policy)) return fail('the policy must be an object.');
  for (const [key, value] of Object.entries(policy)) {
    if (!keys.includes(key)) fail(`unknown key "${key}". The keys are ${keys.join(', ')}.`);
    const [isValid, expected] = CHECKS[key as keyof Policy];
    if (value !== undefined && !isValid(value)) fail(`"${key}" must be ${expected}.`);
  }
  const { preserve = [], require: required = [], overrides = {} } = policy as Policy;
  for (const name of [...preserve, ...required, ...Object.keys(overrides)]) {
    if (!/^[^=*\0]+$/.test(name))
      fail(`"${name.replace(/=.*/s, '=…')}" is not a variable name. Name each variable in full.`);
  }
  for (const [name, value] of Object.entries(overrides)) {
    // Node's own error for a NUL byte would quote the value.
    if (value !== undefined && (typeof value !== 'string' || value.includes('\0')))
      fail(`overrides.${name} must be a string, with no NUL byte.`);
  }
  for (const name of preserve) {
    const refusal = refusalOf(name);
    if (refusal) fail(`preserve refuses ${refusal}`);
  }
}

/** The more specific overrides win, and lists unite. */
export function mergePolicies(general: FullPolicy, specific: Policy): FullPolicy {
  return {
    preserve: [...new Set([...general.preserve, ...(specific.preserve ?? [])])],
    require: [...new Set([...general.require, ...(specific.require ?? [])])],
    overrides: { ...general.overrides, ...specific.overrides },
    caches: specific.caches ?? general.caches,
    registry: specific.registry ?? general.registry,
  };
}

export function assertRequirementsMet({ require: required, overrides }: FullPolicy, parent: Overlay): void {
  const inherited = required.filter((name) => overrides[name] === undefined);
  const missing = inherited.filter((name) => !parent[name]);
  if (missing.length > 0) {
    const remedy = `Set ${missing.length === 1 ? 'it' : 'them'} before running the tests, or give a value in overrides.`;
    throw new Error(
      `The box requires ${missing.join(', ')}, which ${missing.length === 1 ? 'is' : 'are'} not set. ${remedy}`,
    );
  }
  const refusal = inherited.map(refusalOf).find(Boolean);
  if (refusal) throw new Error(`The box will not inherit ${refusal}`);
}

function refusalOf(name: string): string | undefined {
  const [what, , remedy] = REFUSALS.find(([, names]) => names.test(name)) ?? [];
  return what && `${name}, which looks like ${what}. ${remedy}`;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
