import { loadNativeBinding } from "../base/packages.ts";

/** The few functions of libsql's binary that the store uses. Each takes its handle as `this`. */
interface Binding {
  databaseOpen(file: string, token: "", cipher: "aes256cbc", key: "", busyTimeoutMs: number, remoteKey: ""): object;
  databaseInTransaction(database: object): boolean;
  databaseExecSync(this: object, sql: string): void;
  databasePrepareSync(this: object, sql: string): object;
  databaseClose(this: object): void;
  statementRun(this: object, values: unknown[]): { changes: number };
  statementGet(this: object, values: unknown[]): Record<string, unknown> | undefined;
  statementRowsSync(this: object, values: unknown[]): object;
  /** Fills the list with as many rows as it is long, or as are left. */
  rowsNext(this: object, batch: unknown[]): void;
}

export interface Statement {
  /** The number of rows changed. */
  run(values: unknown[]): number;
  all(values: unknown[]): unknown[];
  /** The first row. Unlike `all`, it leaves no cursor behind, which only a turn of the event loop would free. */
  get(values: unknown[]): unknown;
}

const ROWS_AT_ONCE = 100;

let binding: Binding | undefined;

/** A single row as it would stand in a list of rows. */
function asListed({ _metadata, ...row }: Record<string, unknown>): Record<string, unknown> {
  // Each of these buffers has its memory to itself.
  for (const [column, value] of Object.entries(row)) if (Buffer.isBuffer(value)) row[column] = value.buffer;
  return row;
}

export class Connection {
  readonly #native = (binding ??= loadNativeBinding<Binding>("libsql", "@libsql/"));
  readonly #handle: object;

  constructor(file: string, busyTimeoutMs: number) {
    this.#handle = this.#native.databaseOpen(file, "", "aes256cbc", "", busyTimeoutMs, "");
  }

  get inTransaction(): boolean {
    return this.#native.databaseInTransaction(this.#handle);
  }

  exec(sql: string): void {
    this.#native.databaseExecSync.call(this.#handle, sql);
  }

  prepare(sql: string): Statement {
    const native = this.#native;
    const statement = native.databasePrepareSync.call(this.#handle, sql);
    return {
      run: (values) => native.statementRun.call(statement, values).changes,
      get(values) {
        const row = native.statementGet.call(statement, values);
        return row && asListed(row);
      },
      all(values) {
        const cursor = native.statementRowsSync.call(statement, values);
        const rows: unknown[] = [];
        for (let isFull = true; isFull;) {
          const batch: unknown[] = Array(ROWS_AT_ONCE);
          native.rowsNext.call(cursor, batch);
          const filled = batch.filter(Boolean);
          rows.push(...filled);
          isFull = filled.length === ROWS_AT_ONCE;
        }
        return rows;
      },
    };
  }

  close(): void {
    this.#native.databaseClose.call(this.#handle);
  }
}
