// Decides which statements leave a module, and refuses a division that would change what the program does.
import { TxError } from "../../../base/error.ts";
import { printable } from "../../../base/wording.ts";
import { parseSymbol, symbolNotFound } from "../../symbol-name.ts";
import { isBinding, isWithin, type PythonModule, type Statement } from "../module.ts";
import type { Taken } from "../references.ts";
import type { Use } from "../scopes.ts";

export interface Division {
  /** In the order of the file. */
  readonly statements: readonly Statement[];
  /** What they define. */
  readonly names: ReadonlySet<string>;
  /** The other global names that they use. */
  readonly needs: ReadonlySet<string>;
}

const MOVABLE: readonly Statement["kind"][] = ["definition", "assignment", "choice"];
const isSpecial = (name: string): boolean => /^__\w+__$/.test(name);

class Divider {
  readonly #source: PythonModule;
  readonly #taken: readonly Taken[];
  readonly #uses: Map<Statement, Use[]>;
  /** The names that each statement binds when the module loads. */
  readonly #binds: Map<Statement, string[]>;
  readonly #moving = new Set<Statement>();
  readonly #names = new Set<string>();

  constructor(source: PythonModule, taken: readonly Taken[]) {
    const { statements, globalUses, top } = source;
    this.#source = source;
    this.#taken = taken;
    this.#uses = new Map(statements.map((one) => [one, globalUses.filter((use) => isWithin(one, use))]));
    const names = [...top.bound];
    const imported = names.flatMap((name) => source.importsOf(name).map(({ statement }) => ({ name, statement })));
    const bindsOf = (statement: Statement): string[] => [
      ...this.#uses.get(statement)!.flatMap((use) => (isBinding(use) && !use.isDeferred ? use.name : [])),
      ...imported.flatMap((one) => (isWithin(statement, one.statement) && !one.statement.isDeferred ? one.name : [])),
    ];
    this.#binds = new Map(statements.map((one) => [one, bindsOf(one)]));
  }

  #definers(name: string): Statement[] {
    return this.#source.statements.filter((statement) => this.#binds.get(statement)!.includes(name));
  }

  /** The statements that must go with a name: all that bind it or set its attributes, and so on for their names. */
  #groupOf(name: string): { names: Set<string>; statements: Set<Statement> } {
    const names = new Set([name]);
    const statements = new Set<Statement>();
    for (const one of names) {
      const setsAttribute = (statement: Statement): boolean =>
        statement.kind === "assignment" && this.#uses.get(statement)!.some((use) => use.isStore && use.name === one);
      for (const statement of [...this.#definers(one), ...this.#source.statements.filter(setsAttribute)]) {
        statements.add(statement);
        for (const bound of this.#binds.get(statement)!) names.add(bound);
      }
    }
    return { names, statements };
  }

  #canMove(statement: Statement): boolean {
    const span = { start: statement.codeStart, end: statement.end };
    return MOVABLE.includes(statement.kind) && this.#source.standsAlone(span);
  }

  #usesIn(isMoving: boolean): Use[] {
    return [...this.#uses].flatMap(([statement, uses]) => (this.#moving.has(statement) === isMoving ? uses : []));
  }

  #take({ names, statements }: { names: Set<string>; statements: Set<Statement> }): void {
    for (const name of names) this.#names.add(name);
    for (const statement of statements) this.#moving.add(statement);
  }

  ask(name: string): void {
    const source = this.#source;
    if (this.#definers(name).every(({ kind }) => kind === "import")) {
      const known = [...this.#binds].flatMap(([{ kind, start, end }, names]) =>
        MOVABLE.includes(kind) ? names.map((declares) => ({ start, end, declares })) : [],
      );
      const otherwise =
        "move the whole class or function that holds it. Only what a file defines at its top level moves.";
      throw symbolNotFound(parseSymbol(source.opened, name), known, otherwise);
    }
    const group = this.#groupOf(name);
    const stuck = [...group.statements].find((statement) => !this.#canMove(statement));
    if (!stuck) return this.#take(group);
    const message = `${source.place(stuck.codeStart)} sets ${printable(name)} in a statement that cannot move with it`;
    throw new TxError("SCRIPT", message, "Give it one def, class or assignment on lines of its own first.");
  }

  /** Takes every helper that the moved code reaches, and then gives back those that something else needs. */
  takeHelpers(): void {
    const source = this.#source;
    const wanted = new Set([...this.#taken, ...(source.exported ?? [])].map(({ name }) => name));
    // A public function with a decorator may be found through it, as a route or a fixture is.
    const isRegistered = (name: string): boolean =>
      !name.startsWith("_") && this.#definers(name).some(({ codeStart }) => source.opened.text[codeStart] === "@");
    const asked = { names: new Set(this.#names), statements: new Set(this.#moving) };
    for (let isSettled = false; !isSettled;) {
      this.#names.clear();
      this.#moving.clear();
      this.#take(asked);
      for (const statement of this.#moving) {
        for (const { name } of this.#uses.get(statement)!.filter((use) => !this.#names.has(use.name))) {
          const group = this.#groupOf(name);
          const isOwn = [...group.names].every((one) => !wanted.has(one) && !isSpecial(one) && !isRegistered(one));
          const canMove = this.#definers(name).length > 0 && [...group.statements].every((one) => this.#canMove(one));
          if (isOwn && canMove) this.#take(group);
        }
      }
      const shared = this.#usesIn(false).filter(({ name }) => this.#names.has(name) && !asked.names.has(name));
      for (const { name } of shared) wanted.add(name);
      isSettled = shared.length === 0;
    }
  }

  /** An import copies a variable's value, so a later assignment would reach only one of the two modules. */
  assertNoSplitVariable(): void {
    const moving = this.#usesIn(true);
    const staying = this.#usesIn(false);
    const isSplit = (name: string): boolean => {
      const isUsedOutside = this.#taken.some((one) => one.name === name);
      if (this.#names.has(name)) return staying.some((use) => use.name === name);
      const isStuck = isUsedOutside || this.#source.top.bound.has(name) || staying.some((use) => use.name === name);
      return isStuck && moving.some((use) => use.name === name);
    };
    const inFunctions = [...moving, ...staying].filter((use) => isBinding(use) && use.isDeferred);
    const assignments = [
      ...inFunctions.map(({ name, start }) => ({ name, start, module: this.#source })),
      ...this.#taken.filter(({ isAssigned }) => isAssigned),
    ];
    const split = assignments.find(({ name }) => isSplit(name));
    if (!split) return;
    throw new TxError(
      "SCRIPT",
      `${split.module.place(split.start)} assigns to the global ${split.name}, which both files would use`,
      `Move ${split.name} together with everything that uses it, or keep its value in an object that both can import.`,
    );
  }

  division(): Division {
    return {
      statements: this.#source.statements.filter((statement) => this.#moving.has(statement)),
      names: this.#names,
      needs: new Set(this.#usesIn(true).flatMap(({ name }) => (this.#names.has(name) ? [] : name))),
    };
  }
}

/** `taken` is what other modules take from the source. */
export function divide(source: PythonModule, asked: readonly string[], taken: readonly Taken[]): Division {
  const divider = new Divider(source, taken);
  for (const name of asked) divider.ask(name);
  divider.takeHelpers();
  divider.assertNoSplitVariable();
  return divider.division();
}
