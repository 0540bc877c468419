import { parseArgs, type ParseArgsConfig } from "node:util";
import { addTo } from "../base/collections.ts";
import { TxError } from "../base/error.ts";
import type { Command } from "./command.ts";
import { COMMON_FLAGS, EDIT_FLAGS, type Flags, Given, SCRIPT_FLAGS } from "./flags.ts";

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];

function tokenize(args: readonly string[], flags: Flags): Token[] {
  const options: ParseArgsConfig["options"] = {};
  for (const [name, { short, value }] of Object.entries(flags))
    options[name] = { type: value ? "string" : "boolean", ...(short && { short }) };
  const { tokens } = parseArgs({ args: [...args], options, strict: false, tokens: true });
  // A negative number is an argument, which parseArgs has split into flags.
  return tokens.flatMap((token, at): Token[] => {
    const { index } = token;
    if (token.kind !== "option" || !/^-\.?\d/.test(args[index]!)) return [token];
    return tokens[at - 1]?.index === index ? [] : [{ kind: "positional", index, value: args[index]! }];
  });
}

/** What can be told before the command is known. */
export interface FirstLook {
  /** The first word that is no flag's value. */
  word?: { value: string; index: number };
  json: boolean;
  version: boolean;
}

export function firstLook(args: readonly string[]): FirstLook {
  const tokens = tokenize(args, { ...COMMON_FLAGS, ...EDIT_FLAGS, ...SCRIPT_FLAGS });
  const end = tokens.findIndex(({ kind }) => kind === "option-terminator");
  const own = end < 0 ? tokens : tokens.slice(0, end);
  const has = (...names: string[]): boolean =>
    own.some((token) => token.kind === "option" && names.includes(token.name));
  const word = own.find((token) => token.kind === "positional");
  return { word, json: has("json"), version: has("version", "v", "V") };
}

export function parseArguments(
  name: string,
  command: Command,
  args: readonly string[],
): { flags: Given; positionals: string[]; rest: string[] } {
  const known = { ...COMMON_FLAGS, ...command.flags };
  const hint = `Usage: txedit ${`${name} ${command.usage}`.trim()}. \`txedit ${name} --help\` lists its flags.`;
  const usage = (message: string): TxError => new TxError("USAGE", message, hint);
  const asText = command.takesRest || command.arity[1] === 0 ? "" : " An argument that begins with - goes after --.";
  const noSuchFlag = (flag: string): TxError =>
    new TxError("USAGE", `txedit ${name} has no flag ${flag}`, hint + asText);
  const values = new Map<string, string[]>();
  const positionals: string[] = [];
  const rest: string[] = [];
  let target = positionals;
  for (const token of tokenize(args, known)) {
    if (token.kind === "positional") target.push(token.value);
    else if (token.kind === "option-terminator") target = command.takesRest ? rest : positionals;
    else if (!Object.hasOwn(known, token.name)) throw noSuchFlag(token.rawName);
    else {
      const wanted = known[token.name]!.value;
      // `-m --apply` is a forgotten value far more often than a message.
      const tookAFlag =
        !token.inlineValue && token.value?.startsWith("--") && Object.hasOwn(known, token.value.slice(2));
      if (wanted && (token.value === undefined || tookAFlag)) throw usage(`${token.rawName} needs ${wanted}`);
      if (!wanted && token.value !== undefined) throw usage(`${token.rawName} takes no value`);
      addTo(values, token.name, token.value ?? "");
    }
  }
  const [fewest, most] = command.arity;
  if (!values.has("help") && positionals.length < fewest) throw usage(`txedit ${name} needs ${command.usage}`);
  if (!values.has("help") && positionals.length > most)
    throw usage(`txedit ${name} does not expect "${positionals[most]}"`);
  return { flags: new Given(values), positionals, rest };
}
