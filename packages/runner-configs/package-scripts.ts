// What a package's scripts tell a runner, which wins over its config files.
import { parseManifest } from '../config';
import { commandsIn, type ShellWord } from '../detector';
import { SETUP_ENTRY, type Runner } from '../runners';
import { setInJson } from './data-config';

export function scriptsOf(manifest: string): Record<string, string> {
  const scripts = Object.entries({ ...(parseManifest(manifest).scripts as object) });
  return Object.fromEntries(scripts.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

/** The paths that a script gives to the runner's `--config`. */
export function configsNamedIn(line: string, runner: Runner): string[] {
  return argumentsIn(line, runner).flatMap((words) =>
    words.flatMap(({ value }, at) => {
      const [flag = '', inline] = value.split(/=(.*)/s);
      return runner.configs?.flags?.includes(flag) ? (inline ?? words[at + 1]?.value ?? []) : [];
    }),
  );
}

/** Puts the setup entry in each script that needs it there: its runner has no config, or one of its flags hides that. */
export function withEntryInScripts(manifest: string, runner: Runner): string {
  const { flag, inScript } = runner.setup;
  const withFlag = (line: string): string =>
    argumentsIn(line, runner).reduceRight((result, words) => {
      const first = words.find(({ value }) => flag?.before.includes(value.split('=')[0] ?? ''));
      return first ? `${result.slice(0, first.pos)}${flag?.text} ${result.slice(first.pos)}` : result;
    }, line);
  return Object.entries(scriptsOf(manifest)).reduce((text, [name, line]) => {
    const edited = line.includes(SETUP_ENTRY) ? line : (inScript ?? withFlag)(line);
    return edited === line ? text : setInJson(text, ['scripts', name], edited);
  }, manifest);
}

/** For each time that a line starts the runner, the words after its name. */
function argumentsIn(line: string, { command }: Runner): ShellWord[][] {
  if (!command.test(line)) return [];
  return commandsIn(line).flatMap(({ words }) => {
    const at = words.findIndex(({ value }) => command.test(value) && !value.startsWith('-'));
    return at < 0 ? [] : [words.slice(at + 1)];
  });
}
