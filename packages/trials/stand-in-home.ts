// A stand-in for the real home: copies of its settings, and links to what is larger.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isIn } from '../isolation';

export interface HomeEntry {
  /** From the home, with forward slashes. */
  path: string;
  how: 'copy' | 'folder' | 'link';
}

const LARGEST_FILE = 2 ** 20;
const MOST_BYTES = 32 * 2 ** 20;
const MOST_ENTRIES = 4000;
/** A folder with more holds data, and no settings. */
const MOST_IN_FOLDER = 200;
const DEEPEST = 4;
/** Each trial has a box's package caches instead. */
const LEFT_OUT = /^(?:\.npm|\.Trash|\.pnpm-store)$/;
const HOLDS_SETTINGS =
  /^(?:\.(?!cache\/.|nvm$|rustup$|volta$|vscode)|Library(?:$|\/(?:Preferences|Application Support))|AppData)/;

/** Nearer entries come first, so the limits leave out only what lies deep. `hidden` are folders that no link may lead to. */
export function entriesOfHome(home: string, hidden: string[]): HomeEntry[] {
  const entries: HomeEntry[] = [];
  const queue = namesIn(home).filter((name) => !LEFT_OUT.test(name));
  let bytes = 0;
  for (const path of queue) {
    const source = join(home, path);
    const stats = statsOf(source);
    if (!stats || hidden.some((folder) => isIn(folder, fs.realpathSync(source)))) continue;
    const holdsHidden = hidden.some((folder) => isIn(source, folder));
    const hasRoom = queue.length < MOST_ENTRIES && bytes < MOST_BYTES;
    const isOpened =
      holdsHidden || (hasRoom && (HOLDS_SETTINGS.test(path) ? path.split('/').length < DEEPEST : !path.includes('/')));
    const names = stats.isDirectory() && isOpened ? namesIn(source) : undefined;
    if (names && (holdsHidden || names.length <= MOST_IN_FOLDER)) {
      if (names.length === 0) entries.push({ path, how: 'folder' });
      queue.push(...names.map((name) => `${path}/${name}`));
    } else if (stats.isFile() && stats.size <= LARGEST_FILE && bytes < MOST_BYTES) {
      bytes += stats.size;
      entries.push({ path, how: 'copy' });
    } else entries.push({ path, how: 'link' });
  }
  return entries;
}

export function fillHome(standIn: string, home: string, entries: HomeEntry[]): void {
  for (const { path, how } of entries) {
    const [source, target] = [join(home, path), join(standIn, path)];
    fs.mkdirSync(how === 'folder' ? target : dirname(target), { recursive: true });
    try {
      if (how === 'link') fs.symlinkSync(source, target, 'junction');
      if (how !== 'copy') continue;
      fs.copyFileSync(source, target);
      // The system notes the next read of a file whose last one is older than its content.
      fs.utimesSync(target, 0, new Date());
    } catch (error) {
      // The file may have gone, or be unreadable to the tests too, or the box has a folder of that name.
      if ((error as NodeJS.ErrnoException).code === 'ENOSPC') throw error;
    }
  }
}

/** The copies that a run has read, where the file system keeps track of that. */
export function entriesRead(standIn: string, entries: HomeEntry[]): string[] {
  return entries.flatMap(({ path, how }) => (how === 'copy' && statsOf(join(standIn, path))?.atimeMs ? path : []));
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Follows links, since many people link their settings from a repository. */
function statsOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path);
  } catch {
    return undefined;
  }
}
