import type { NapiConfig } from "@ast-grep/napi";
import { errorMessage, TxError } from "../../base/error.ts";
import { isUtf16 } from "../../text/encoding.ts";
import { type PatternLanguage, parseCode } from "./languages.ts";
import { quoted, type Reading, readingsOf } from "./readings.ts";
import type { CodePattern, CodeRule, CodeRuleConfig } from "./types.ts";

/** A query made ready for one language. */
export interface Matcher {
  readonly config: NapiConfig;
  /** Those of the pattern that names the matched node itself, when there is one. */
  readonly readings: readonly Reading[];
}

export type VariableKind = "one" | "many" | "made";

const RELATIONS = ["inside", "has", "precedes", "follows"] as const;
const VARIABLE = /(\$+)([A-Z][A-Z_\d]*)(?![a-z])/g;
const RULE_HINT = 'A rule looks like { pattern: "log($A)", inside: { kind: "catch_clause", stopBy: "end" } }.';

const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

function configOf(pattern: CodePattern): CodeRuleConfig {
  if (typeof pattern === "string" && pattern.trim() !== "") return { rule: { pattern } };
  if (!isObject(pattern as unknown)) {
    throw new TxError(
      "SCRIPT",
      "a code pattern must be a piece of code or a rule object",
      'For example "log($A)". For a RegExp, use tx.grep or tx.replaceAll.',
    );
  }
  const config = "rule" in (pattern as object) ? (pattern as CodeRuleConfig) : { rule: pattern as CodeRule };
  const unknown = Object.keys(config).find((key) => !["rule", "constraints", "utils", "transform"].includes(key));
  if (unknown === undefined && isObject(config.rule as unknown)) return config;
  throw new TxError(
    "SCRIPT",
    unknown === undefined ? "`rule` must be an object" : `a rule has no use for ${quoted(unknown)} here`,
    "Give { rule, constraints, utils, transform }. A fix goes in as tx.rewrite's third argument, and { language } after that.",
  );
}

/** The code of every pattern in a rule that can bind a variable. */
function patternsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    if (key === "not") return [];
    return (key === "pattern" || key === "context") && typeof inner === "string" ? [inner] : patternsIn(inner);
  });
}

/** Words that stand in every file that the rule matches. */
function requiredWords(rule: CodeRule | undefined): string[] {
  if (!isObject(rule as unknown) || !rule) return [];
  // A comment in a pattern need not be matched, so nothing after what may start one is relied on.
  const code = typeof rule.pattern === "string" ? rule.pattern.split(/\/[/*]|#/)[0]! : "";
  const own = code.split(/[^\w$\x80-\uffff]+/).filter((word) => /^[a-z\d]\w*$/i.test(word));
  const inner = [...(Array.isArray(rule.all) ? rule.all : []), ...RELATIONS.map((relation) => rule[relation])];
  return [...own, ...inner.flatMap(requiredWords)];
}

/** A pattern or rule, checked and made ready for each language as files of it turn up. */
export class Query {
  readonly variables = new Map<string, VariableKind>();
  /** The pattern that names the matched node itself, when there is one. */
  readonly code: string | undefined;
  /** True for a pattern given as a string, which cannot speak of what lies around a match. */
  readonly isPlain: boolean;
  readonly shown: string;
  /** A file can match only if it holds all the words of one of these lists. Longest words come first. */
  readonly wordLists: readonly (readonly string[])[];
  readonly #byteLists: readonly (readonly Buffer[])[];
  readonly #config: CodeRuleConfig;
  readonly #matchers = new Map<PatternLanguage, Matcher | TxError>();

  constructor(pattern: CodePattern) {
    this.#config = configOf(pattern);
    const { rule, transform } = this.#config;
    this.code = typeof rule.pattern === "string" ? rule.pattern.trim() : undefined;
    this.isPlain = typeof pattern === "string";
    this.shown = quoted(typeof pattern === "string" ? pattern : JSON.stringify(pattern));
    for (const [, dollars, name] of patternsIn(this.#config).join(" ").matchAll(VARIABLE))
      this.variables.set(name!, dollars === "$$$" ? "many" : "one");
    for (const name of Object.keys(transform ?? {})) this.variables.set(name, "made");
    const choices = Array.isArray(rule.any) && rule.any.length > 0 ? rule.any : [undefined];
    this.wordLists = choices.map((choice) =>
      [...new Set([...requiredWords(rule), ...requiredWords(choice)])].sort((a, b) => b.length - a.length),
    );
    this.#byteLists = this.wordLists.map((words) => words.map((word) => Buffer.from(word)));
  }

  get hasWords(): boolean {
    return this.wordLists.every((words) => words.length > 0);
  }

  mayMatchBytes(bytes: Buffer): boolean {
    const mayBeWide = bytes[0] === 0 || bytes[1] === 0 || isUtf16(bytes);
    return mayBeWide || this.#byteLists.some((words) => words.every((word) => bytes.includes(word)));
  }

  mayMatchText(text: string): boolean {
    return this.wordLists.some((words) => words.every((word) => text.includes(word)));
  }

  /** The error is returned, since a pattern may well suit only some of the languages that a glob takes in. */
  matcherFor(language: PatternLanguage): Matcher | TxError {
    if (!this.#matchers.has(language)) this.#matchers.set(language, this.#compile(language));
    return this.#matchers.get(language)!;
  }

  #compile(language: PatternLanguage): Matcher | TxError {
    const empty = parseCode(language, "");
    try {
      const { rule, constraints, utils, transform } = withOwnVariables(language, this.#config);
      const each = (rules: object | undefined): unknown =>
        rules &&
        Object.fromEntries(Object.entries(rules).map(([name, inner]) => [name, withReadings(language, inner)]));
      const config = {
        rule: withReadings(language, rule),
        constraints: each(constraints),
        utils: each(utils),
        transform,
      } as NapiConfig;
      empty.find(config);
      return {
        config,
        readings:
          this.code === undefined
            ? []
            : readingsOf(language, sourceVariable(language, this.code)?.spellings[0] ?? this.code),
      };
    } catch (error) {
      if (error instanceof TxError) return error;
      return new TxError(
        "SCRIPT",
        `the rule ${this.shown} is not valid for ${language.id}: ${errorMessage(error).replace(/\.?\n \|->/g, ": ")}`,
        RULE_HINT,
      );
    }
  }
}

/** PHP's `$_GET` is spelled like a variable that matches anything. It becomes one that matches only that name. */
function withOwnVariables({ patterns }: PatternLanguage, config: CodeRuleConfig): CodeRuleConfig {
  if (patterns.ownVariables === undefined) return config;
  const constraints: Record<string, CodeRule> = {};
  const renamed = (own: string): string => {
    const name = own.replace(/^\$_/, "$X").slice(1);
    constraints[name] = { regex: `^\\${own}$` };
    return `$${name}`;
  };
  const json = JSON.stringify(config, (key, value: unknown) => {
    const isCode = typeof value === "string" && (key === "pattern" || key === "context");
    return isCode ? value.replace(new RegExp(patterns.ownVariables!, "g"), renamed) : value;
  });
  const result = JSON.parse(json) as CodeRuleConfig;
  return { ...result, constraints: { ...constraints, ...result.constraints } };
}

/** In `import $A from $B` only a string parses where $B stands. The pattern is then spelled with each kind of quote. */
function sourceVariable(
  language: PatternLanguage,
  code: string,
): { variable: string; spellings: string[] } | undefined {
  const [, head, variable, tail] = /^((?:import|export)\b[^]*\bfrom\s+)(\$[A-Z_][A-Z_\d]*)(;?)$/.exec(code) ?? [];
  return variable && language.script
    ? { variable, spellings: [`${head}"$_"${tail}`, `${head}'$_'${tail}`] }
    : undefined;
}

/** The rule with each plain pattern replaced by its readings. What is malformed is left for ast-grep to name. */
function withReadings(language: PatternLanguage, rule: unknown): unknown {
  if (Array.isArray(rule)) return rule.map((inner) => withReadings(language, inner));
  if (!isObject(rule)) return rule;
  const { pattern, ...others } = rule;
  const result = Object.fromEntries(Object.entries(others).map(([key, inner]) => [key, withReadings(language, inner)]));
  if (typeof pattern !== "string" || /^\s*\$+[A-Z_\d]*\s*$/.test(pattern))
    return pattern === undefined ? result : { ...result, pattern };
  const source = sourceVariable(language, pattern.trim());
  const readings = (source?.spellings ?? [pattern.trim()])
    .flatMap((code) => readingsOf(language, code))
    .map((reading) => ({ pattern: reading.pattern }));
  if (readings.length === 1) return { ...result, ...readings[0] };
  const capture = source ? [{ has: { field: "source", pattern: source.variable } }] : [];
  return { ...result, all: [{ any: readings }, ...capture, ...[result.all ?? []].flat()] };
}
