import { realFs as fs, realPaths, realProcess } from '../../io';
import { os, PLATFORM } from '../builtins';
import { SYSTEM_TEMP } from '../layers/compose';
import { read } from '../layers/context';
import type { Overlay } from '../types';

// A socket's path ends at 104 bytes on macOS, whose TMPDIR alone takes 48. A box's own folders add 24.
const LONGEST_FOR_SOCKETS = 39;
const WRITABLE = 2;
const SHORT_TEMP = '/tmp';

/** The first temp folder that exists, of those that the environments name. It is never inside another box. */
export function systemTempOf(...environments: Overlay[]): string {
  const folder = environments.map(tempNamedIn).find((each) => fs.existsSync(each));
  if (folder !== undefined) return fs.realpathSync(folder);
  throw new Error('The temp folder does not exist, so no box can be made. Create it, or point TMPDIR elsewhere.');
}

/** Where boxes go: `systemTemp`, unless that leaves too little room for a socket's name, or lies in a package. */
export function tempForBoxes(systemTemp: string): string {
  const others =
    PLATFORM === 'win32' ? [realPaths.join(realProcess.env.SystemRoot ?? '', 'Temp')] : [SHORT_TEMP, '/var/tmp'];
  const suits = (folder: string): boolean =>
    (PLATFORM === 'win32' || folder.length <= LONGEST_FOR_SOCKETS) && isWritable(folder) && !isInPackage(folder);
  return suits(systemTemp) ? systemTemp : fs.realpathSync(others.find(suits) ?? systemTemp);
}

/** Node and package managers would take a test's fixture for a part of that package. */
function isInPackage(folder: string): boolean {
  const above = realPaths.dirname(folder);
  return fs.existsSync(realPaths.join(folder, 'package.json')) || (above !== folder && isInPackage(above));
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, WRITABLE);
    return true;
  } catch {
    return false;
  }
}

function tempNamedIn(parent: Overlay): string {
  const temp = ['TMPDIR', 'TMP', 'TEMP'].map((name) => read({ platform: PLATFORM, parent }, name)).find(Boolean);
  const isOfOuterBox = temp !== undefined && /[\\/]sr-\w+[\\/]b\w+[\\/]tmp$/.test(temp);
  return (isOfOuterBox && parent[SYSTEM_TEMP]) || temp || (PLATFORM === 'win32' ? os.tmpdir() : SHORT_TEMP);
}
