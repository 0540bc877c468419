// The public types of tx.findCode and tx.rewrite. They name no other package, so scripts need only txedit's types.

export type CodeLanguage =
  | "javascript"
  | "typescript"
  | "tsx"
  | "css"
  | "python"
  | "go"
  | "rust"
  | "java"
  | "c"
  | "cpp"
  | "csharp"
  | "kotlin"
  | "swift"
  | "ruby"
  | "php"
  | "lua"
  | "bash";

/** An ast-grep rule. A node matches when it meets every field that is given. */
export interface CodeRule {
  /** Code with variables. The object form parses `context` and takes its first node of the kind `selector`. */
  pattern?:
    | string
    | { context: string; selector?: string; strictness?: "cst" | "smart" | "ast" | "relaxed" | "signature" };
  /** A tree-sitter node type, such as "call_expression". */
  kind?: string;
  /** A regular expression, in Rust's syntax, that is found in the node's text. */
  regex?: string;
  nthChild?: number | string | { position: number | string; ofRule?: CodeRule; reverse?: boolean };
  inside?: CodeRelation;
  has?: CodeRelation;
  precedes?: CodeRelation;
  follows?: CodeRelation;
  all?: CodeRule[];
  any?: CodeRule[];
  not?: CodeRule;
  /** The name of a rule under `utils`. */
  matches?: string;
}

export interface CodeRelation extends CodeRule {
  /** How far to look: one step (the default), all the way, or up to a node that meets a rule. */
  stopBy?: "neighbor" | "end" | CodeRule;
  field?: string;
}

export interface CodeRuleConfig {
  rule: CodeRule;
  /** Rules for variables, by name without the `$`. */
  constraints?: Record<string, CodeRule>;
  utils?: Record<string, CodeRule>;
  /** New variables made from captured ones, with ast-grep's `replace`, `substring` and `convert`. */
  transform?: Record<string, unknown>;
}

/** Code in which `$NAME` stands for one node and `$$$NAME` for any number, or a rule. */
export type CodePattern = string | CodeRule | CodeRuleConfig;

export interface CodeOptions {
  /** Parse every file as this language. By default a file's extension decides. */
  language?: CodeLanguage;
}

export interface CodeMatch {
  path: string;
  line: number;
  column: number;
  /** Offsets into the string that `tx.read` returns. */
  start: number;
  end: number;
  text: string;
  /** The tree-sitter node type. */
  kind: string;
  /** Each variable's text, by name without the `$`. */
  captures: Record<string, string>;
  /** The items of each `$$$` variable, without commas and comments. */
  lists: Record<string, string[]>;
}

/** In `text`, `captures` and `lists`, the matches inside this one are rewritten already. */
export interface RewriteMatch extends CodeMatch {
  /** What this template would put here, indentation included. */
  fill(template: string): string;
}

/** A template with the pattern's variables, or a function that returns literal text, or null to leave a match alone. */
export type CodeReplacement = string | ((match: RewriteMatch) => string | null | undefined);
