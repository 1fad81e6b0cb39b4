// What `guard` points out, and fails on only under --strict.
import { join } from 'node:path';
import type { Config } from '../config';
import { Repository } from '../git';
import { InputError, relativePath } from '../io';
import { excuserFor, howToExcuse, SETUP_REMEDY, SourceLines, testsIn, type Records, type Subject } from '../tracer';
import { changesBetween, ignoredEnvFiles, stateOf, type CheckoutState } from './checkout';

export interface Warning {
  title: string;
  rows?: string[];
  remedy?: string;
}

interface Row extends Subject {
  text: string;
}

const LOOPBACK = /^(?:localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/;

/** Made before the run, since it remembers the checkout as it was. */
export class Warnings {
  private readonly repository: Repository | undefined;
  private readonly before: CheckoutState | InputError | undefined;

  constructor(
    private readonly root: string,
    private readonly cwd: string,
    private readonly config: Config,
  ) {
    const repository = Repository.around(cwd);
    this.repository = repository?.isAvailable ? repository : undefined;
    this.before = this.checkoutState();
  }

  aboutCheckout(): Warning[] {
    const { repository, before } = this;
    const after = before instanceof InputError ? before : this.checkoutState();
    if (after instanceof InputError)
      return [{ title: `Changes to the checkout could not be looked for. ${after.message}` }];
    if (!repository || !after || !(before instanceof Map)) return [];
    const rowFor = (path: string, how = ''): Row => {
      const file = relativePath(this.root, join(repository.top, path));
      return { files: [file], text: how + this.shown(file) };
    };
    return [
      ...this.warning(
        'The run changed the checkout:',
        changesBetween(before, after, repository.top).map(({ path, how }) => rowFor(path, `${how}  `)),
        'Have tests write to a temp folder, or have git ignore what the runner writes.',
      ),
      ...this.warning(
        'Children can load these files, which git ignores and which may hold your secrets:',
        ignoredEnvFiles(repository).map((path) => rowFor(path)),
        'Start children in a temp folder, or move the files out of the checkout.',
      ),
    ];
  }

  /** A refusal on loopback is left out if the run served that port at some time, as when a test waits for its server. */
  aboutConnections({ counted }: Records): Warning[] {
    const lines = new SourceLines(this.root);
    const served = new Set(counted.flatMap(({ record }) => (record.type === 'served' ? record.port : [])));
    const rows = counted.flatMap(({ record }): Row | [] => {
      if (record.type !== 'refused' || (LOOPBACK.test(record.host) && served.has(record.port))) return [];
      const address = `${record.host.includes(':') ? `[${record.host}]` : record.host}:${record.port}`;
      const at = record.frames[0] && lines.of(record.frames[0]);
      const place = at ? `${this.shown(at.file)}:${at.line}` : `in ${record.library ?? 'a library'}`;
      const files = [at?.file, record.test && lines.pathOf(record.test)].filter((file) => file !== undefined);
      return { address, files, text: `${address}  ${place}` };
    });
    return this.warning(
      'The run tried to connect to these, and was refused:',
      rows,
      'Serve them from the test, or mock the request.',
    );
  }

  aboutUnboxedTests(records: Records): Warning[] {
    const unboxed = testsIn(records, new SourceLines(this.root)).filter(({ boxed }) => !boxed);
    const rows = unboxed.map(({ file }) => ({ files: [file], text: this.shown(file) }));
    return this.warning("These test files ran outside the setup entry's box:", rows, SETUP_REMEDY);
  }

  private warning(title: string, rows: Row[], remedy: string): Warning[] {
    const isExcused = excuserFor(this.config.runtime.allow);
    const left = rows.filter((row) => !isExcused(row));
    const [first] = left;
    return first
      ? [{ title, rows: [...new Set(left.map(({ text }) => text))], remedy: `${remedy} ${howToExcuse(first)}` }]
      : [];
  }

  private shown(file: string): string {
    return relativePath(this.cwd, join(this.root, file));
  }

  private checkoutState(): CheckoutState | InputError | undefined {
    try {
      return this.repository && stateOf(this.repository);
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }
}
