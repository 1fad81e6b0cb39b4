import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openBox, registrySettings, SAVED_REGISTRY, type BoxState, type Overlay } from '../hermetic';
import { cannot, InputError, messageOf } from '../io';

export function boxForRun(): BoxState {
  try {
    return openBox({}, { hasOwnLog: true });
  } catch (error) {
    throw new InputError(messageOf(error), 'Nothing was run.');
  }
}

/**
 * What the run needs from outside: `CI`, without which gated tests become skips, the settings for a box that asks for
 * `registry: true`, and the evidence of a separate machine.
 */
export function handedOn(box: BoxState): Overlay {
  const path = join(box.root, 'registry.json');
  try {
    writeFileSync(path, JSON.stringify(registrySettings(process.env)), { mode: 0o600 });
    writeFileSync(box.deniedLog, '', { flag: 'a' });
  } catch (error) {
    throw cannot('write', box.root, error);
  }
  const { CI, GITHUB_ACTIONS, SPAWN_RATCHET_SEPARATE_ENV } = process.env;
  return {
    [SAVED_REGISTRY]: path,
    ...(CI !== undefined && !('CI' in box.policy.overrides) && { CI }),
    ...(GITHUB_ACTIONS === 'true' && { GITHUB_ACTIONS }),
    ...(SPAWN_RATCHET_SEPARATE_ENV === 'vm' && { SPAWN_RATCHET_SEPARATE_ENV }),
  };
}
