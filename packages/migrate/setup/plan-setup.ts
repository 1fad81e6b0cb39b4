import { join, posix } from 'node:path';
import { fixtureFoldersOn, MANIFEST_FILE, parseManifest, pathTest } from '../../config';
import { folderOf, groupBy, joinPath, pathAndFolders } from '../../io';
import type { Project } from '../../project';
import { configsNamedIn, readConfig, scriptsOf, TooDynamic, withEntryInScripts } from '../../runner-configs';
import { RUNNERS, SETUP_ENTRY, type Runner } from '../../runners';
import { changeTo, versionOnDisk, type FileChange } from '../change';
import type { Neighbours } from '../neighbours/neighbours';
import { obstacleToWriting } from '../plan';
import { addEntry } from './add-entry';

export interface SetupPlan {
  changes: FileChange[];
  /** The edits that could not be made, as sentences. */
  byHand: string[];
  /** Whether every runner that was found loads the setup entry, once the changes are made. */
  isComplete: boolean;
}

/** Wires the setup entry into the runners that the project's package scripts or configs name. */
export function planSetup(project: Project, neighbours: Neighbours): SetupPlan {
  return new SetupPlanner(project, neighbours).plan();
}

class SetupPlanner {
  private readonly paths: Set<string>;
  private readonly byPackage: Map<string, string[]>;
  private readonly changes = new Map<string, FileChange>();
  private readonly byHand = new Set<string>();
  /** Each runner's name with a folder or a config that has been dealt with. */
  private readonly wired = new Set<string>();
  /** What configs name as projects of their own, which do not inherit the entry. */
  private readonly namedProjects: { runner: Runner; pattern: string }[] = [];
  private readonly foldersWithTests: Set<string>;
  /** Configs with no test in or below their folder. They may be examples, so only one that is named gets the entry. */
  private readonly configsWithoutTests: { runner: Runner; path: string }[] = [];

  constructor(
    private readonly project: Project,
    private readonly neighbours: Neighbours,
  ) {
    const { snapshot } = project;
    this.paths = new Set(snapshot.paths.filter((path) => fixtureFoldersOn(path).length === 0 && snapshot.has(path)));
    this.byPackage = groupBy([...this.paths], (path) => neighbours.graph.workspace.packageOf(path));
    this.foldersWithTests = new Set(project.files.flatMap((file) => [...pathAndFolders(folderOf(file))]));
  }

  plan(): SetupPlan {
    const packages = new Set(this.project.files.map((file) => this.neighbours.graph.workspace.packageOf(file)));
    const uses = [...packages.add('')].flatMap((folder) => RUNNERS.map((runner) => ({ runner, folder })));
    const unconfigured = uses.filter(({ runner, folder }) => !this.wireConfigsOf(runner, folder));
    for (const { runner, pattern } of this.namedProjects) this.wireNamedProject(runner, pattern);
    for (const { runner, folder } of unconfigured) this.wirePackage(runner, folder);
    for (const { runner, path } of this.configsWithoutTests) {
      if (this.wired.has(`${runner.name} ${path}`) || this.textNow(path).includes(SETUP_ENTRY)) continue;
      this.byHand.add(
        `${path}: no script names it and its folder has no tests. If you use it, ${runner.setup.advice}.`,
      );
    }
    if (this.wired.size === 0)
      this.byHand.add(
        `No test runner was found in the package scripts. Have yours load '${SETUP_ENTRY}' before the tests.`,
      );
    return { changes: [...this.changes.values()], byHand: [...this.byHand], isComplete: this.byHand.size === 0 };
  }

  /** Edits a package's config files and scripts. False if the package uses the runner with no config file as well. */
  private wireConfigsOf(runner: Runner, folder: string): boolean {
    const manifest = joinPath(folder, MANIFEST_FILE);
    const lines = Object.values(scriptsOf(this.textNow(manifest)));
    const scripts = lines.filter((line) => runner.command.test(line));
    // The key may be for another program that starts this runner, as react-scripts starts Jest.
    const hasKey =
      typeof parseManifest(this.textNow(manifest))[runner.configs?.manifestKey ?? ''] === 'object' &&
      !RUNNERS.some(({ command, setup }) => !setup.list && lines.some((line) => command.test(line)));
    const all = (this.byPackage.get(folder) ?? []).filter((path) => runner.setup.list && isConfigOf(runner, path));
    const isUnread = (path: string): boolean =>
      !!runner.configs?.fallback?.test(posix.basename(path)) &&
      (all.some((other) => other !== path && folderOf(other) === folderOf(path)) ||
        !(this.hasSetting(path, runner.setup.list?.[0]) || (scripts.length > 0 && folderOf(path) === folder)));
    const configs = all.filter((path) => !isUnread(path));
    const named = scripts.map((line) => configsNamedIn(line, runner).map((path) => joinPath(folder, path)));
    for (const path of configs) {
      if (folderOf(path) === folder || this.foldersWithTests.has(folderOf(path))) this.wireConfig(runner, path);
      else this.configsWithoutTests.push({ runner, path });
    }
    for (const path of named.flat()) this.wireConfig(runner, path);

    const withEntry = withEntryInScripts(this.textNow(manifest), runner);
    if (withEntry !== this.textNow(manifest)) this.edit(runner, manifest, () => [manifest, withEntry]);
    const usesDefaults = hasKey || named.some((paths) => paths.length === 0);
    return !usesDefaults || configs.some((path) => folderOf(path) === folder);
  }

  private wireConfig(runner: Runner, path: string): void {
    if (this.wired.has(`${runner.name} ${path}`)) return;
    this.wired.add(`${runner.name} ${path}`).add(`${runner.name} ${folderOf(path)}/`);
    this.edit(runner, path, () => {
      if (!this.paths.has(path)) throw new TooDynamic();
      return [path, this.withEntry(runner, path)];
    });
    // vite's mergeConfig puts the setup files of the base first.
    const bases = this.textNow(path).includes('mergeConfig(') ? [...this.neighbours.graph.certain.from(path)] : [];
    for (const base of bases) if (this.hasSetting(base, runner.setup.list?.at(-1))) this.wireConfig(runner, base);
  }

  private wireNamedProject(runner: Runner, pattern: string): void {
    if (this.paths.has(pattern)) return this.wireConfig(runner, pattern);
    const matches = pathTest([pattern]);
    for (const config of this.configsWithoutTests)
      if (config.runner === runner && matches(config.path)) this.wireConfig(runner, config.path);
    // The project is the outermost folder that matches.
    const folders = this.project.files.flatMap((file) => [...pathAndFolders(folderOf(file))].findLast(matches) ?? []);
    for (const folder of new Set(folders)) {
      const config = [...this.paths].find((path) => folderOf(path) === folder && isConfigOf(runner, path));
      if (config === undefined) this.wirePackage(runner, folder, true);
      else if (!this.wired.has(`${runner.name} ${folder}/`)) this.wireConfig(runner, config);
    }
  }

  /** For a folder that has no config file. */
  private wirePackage(runner: Runner, folder: string, isNamedProject = false): void {
    if (this.wired.has(`${runner.name} ${folder}/ by default`)) return;
    this.wired.add(`${runner.name} ${folder}/ by default`);
    const manifest = joinPath(folder, MANIFEST_FILE);
    this.edit(runner, this.paths.has(manifest) ? manifest : folder, () => {
      const { newConfig, inScript } = runner.setup;
      if (!newConfig && !this.paths.has(manifest)) throw new TooDynamic();
      if (!newConfig) return [manifest, inScript ? this.textNow(manifest) : this.withEntry(runner, manifest)];
      // A new config in a package would hide the one that the runner finds further up.
      const hasOuter = (this.byPackage.get('') ?? []).some((path) => !folderOf(path) && isConfigOf(runner, path));
      if (hasOuter && folder !== '' && !isNamedProject) throw new TooDynamic();
      return [joinPath(folder, newConfig.file), newConfig.text];
    });
  }

  private withEntry(runner: Runner, path: string): string {
    const key = runner.configs?.manifestKey;
    const isManifest = posix.basename(path) === MANIFEST_FILE;
    if (isManifest && !key) throw new TooDynamic();
    const { text, projects } = addEntry(runner, path, this.textNow(path), isManifest && key ? [key] : []);
    for (const pattern of projects.filter((each) => !each.startsWith('!')))
      this.namedProjects.push({ runner, pattern: joinPath(folderOf(path), pattern.replace(/^<rootDir>\/?/, '')) });
    return text;
  }

  private hasSetting(path: string, name: string | undefined): boolean {
    const settings = readConfig(path, this.textNow(path)).settings();
    return settings.some(({ key }) => key === name);
  }

  private edit(runner: Runner, where: string, makeEdit: () => [file: string, text: string]): void {
    const { root } = this.project;
    try {
      const [file, text] = makeEdit();
      const change = changeTo(root, file, versionOnDisk(join(root, file)), text);
      if (obstacleToWriting(change)) throw new TooDynamic();
      if (text !== this.textNow(file)) this.changes.set(file, change);
    } catch (error) {
      if (!(error instanceof TooDynamic)) throw error;
      if (!this.paths.has(where) || !this.textNow(where).includes(SETUP_ENTRY))
        this.byHand.add(`${where}: for ${runner.name}, ${runner.setup.advice}.`);
    }
  }

  private textNow(file: string): string {
    return (this.changes.get(file)?.after ?? versionOnDisk(join(this.project.root, file)))?.text ?? '';
  }
}

function isConfigOf({ configs }: Runner, path: string): boolean {
  return configs?.names.test(posix.basename(path)) ?? false;
}
