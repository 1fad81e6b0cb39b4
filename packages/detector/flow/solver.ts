type Task = () => void;

/** Runs tasks until no cell grows. A task runs again only when a cell that it read gains a value. */
export class Solver {
  running: Task | undefined;
  private readonly queue = new Set<Task>();

  schedule(task: Task): void {
    this.queue.add(task);
  }

  solve(): void {
    for (const task of this.queue) {
      this.queue.delete(task);
      this.running = task;
      task();
    }
    this.running = undefined;
  }
}

/** Everything that a variable, field or result may ever hold. */
export class Cell<Value> {
  private values: readonly Value[] = [];
  private readers: Set<Task> | undefined;

  constructor(private readonly solver: Solver) {}

  read(): readonly Value[] {
    if (this.solver.running) (this.readers ??= new Set()).add(this.solver.running);
    return this.values;
  }

  add(values: readonly Value[]): void {
    if (values.length === 0) return;
    const merged = new Set([...this.values, ...values]);
    if (merged.size === this.values.length) return;
    this.values = [...merged];
    this.readers?.forEach((task) => this.solver.schedule(task));
  }
}
