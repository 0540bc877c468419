import { errorCode, errorMessage, TxError } from "../base/error.ts";
import { isDiskFull } from "./reserve.ts";
import { Connection, type Statement } from "./sqlite.ts";

/** libsql aborts the process on a boolean and cuts text at a NUL, so nothing else may reach it. */
export type SqlValue = string | number | null | Buffer;

/** How long a statement waits for another process's transaction. */
const BUSY_TIMEOUT_MS = 60_000;
const DAMAGE = /SQLITE_(CORRUPT|NOTADB)|malformed|not a database|no such (table|column)|unsupported file format/;

export class DamagedStore extends TxError {
  /** The next step for `doctor` to give, which must not send the user to itself. */
  readonly lastResort: string;

  constructor(what: string, file: string) {
    const restart = `start a new history, move ${file} away.`;
    const hint = `Nothing was written. Run \`txedit doctor\` to see what is affected; to ${restart}`;
    super("CORRUPT", `the store is damaged: ${what}`, hint);
    this.lastResort = `To ${restart}`;
  }
}

export function isBusy(error: unknown): boolean {
  return /SQLITE_BUSY|database is locked/.test(`${errorCode(error)} ${errorMessage(error)}`);
}

function isSqlValue(value: unknown): boolean {
  if (typeof value === "string") return !value.includes("\0");
  return typeof value === "number" || value === null || Buffer.isBuffer(value);
}

/** A strict wrapper: it prepares statements once, counts parameters, reads rows to the end, and throws our errors. */
export class Database {
  readonly file: string;
  readonly #connection: Connection;
  readonly #statements = new Map<string, { statement: Statement; parameters: number }>();
  #depth = 0;

  constructor(file: string, busyTimeoutMs = BUSY_TIMEOUT_MS) {
    this.file = file;
    this.#connection = this.#translating(() => new Connection(file, busyTimeoutMs));
  }

  exec(sql: string): void {
    this.#translating(() => this.#connection.exec(sql));
  }

  /** The number of rows changed. */
  run(sql: string, ...values: SqlValue[]): number {
    return this.#using(sql, values, (statement) => statement.run(values));
  }

  /** A BLOB column arrives as an ArrayBuffer. */
  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#using(sql, values, (statement) => statement.all(values) as Row[]);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#using(sql, values, (statement) => statement.get(values) as Row | undefined);
  }

  /** Synchronous work that is stored whole or not at all. An inner call joins the outer one. */
  transaction<T>(work: () => T, mode: "IMMEDIATE" | "DEFERRED" = "IMMEDIATE"): T {
    if (this.#depth > 0) return work();
    this.exec(`BEGIN ${mode}`);
    this.#depth++;
    try {
      const result = work();
      this.exec("COMMIT");
      return result;
    } catch (error) {
      // After a full disk SQLite has rolled back already, and a second rollback would hide the cause.
      if (this.#connection.inTransaction) this.exec("ROLLBACK");
      throw error;
    } finally {
      this.#depth--;
    }
  }

  close(): void {
    this.#statements.clear();
    this.#connection.close();
  }

  #using<T>(sql: string, values: SqlValue[], work: (statement: Statement) => T): T {
    return this.#translating(() => {
      const prepared = this.#statements.get(sql) ?? {
        statement: this.#connection.prepare(sql),
        parameters: sql.split("?").length - 1,
      };
      if (values.length !== prepared.parameters || !values.every(isSqlValue))
        throw new TypeError(`bad parameters for: ${sql}`);
      // A statement that failed is not trusted again.
      this.#statements.delete(sql);
      const result = work(prepared.statement);
      this.#statements.set(sql, prepared);
      return result;
    });
  }

  #translating<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const text = `${errorCode(error)} ${errorMessage(error)}`;
      if (DAMAGE.test(text)) throw new DamagedStore(errorMessage(error), this.file);
      const hint = isDiskFull(error)
        ? "Free some disk space (`txedit gc` may help), then run the command again."
        : "Run the command again; if it still fails, run `txedit doctor`.";
      throw new TxError("IO", `the store at ${this.file} failed: ${errorMessage(error)}`, hint).causedBy(error);
    }
  }
}
