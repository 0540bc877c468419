// The little that is needed to tell code from comments and strings. Languages gain syntax all the time, but they hardly
// ever change this, so it can be trusted where a grammar cannot.

/** A comment, a string, or another stretch of text that is not code. */
export interface Stretch {
  /** Where there is no `close`, it matches the whole stretch. */
  readonly open: RegExp;
  /** The source of a regular expression, in which $1 is the text of the first group of `open`. */
  readonly close?: string;
  readonly isComment?: boolean;
  /** What cannot close it, such as `\"`. */
  readonly escape?: RegExp;
  /** The start of code inside it, up to and with the opening bracket. */
  readonly hole?: RegExp;
  /** What needs one more `close`. */
  readonly nested?: RegExp;
  readonly isOneLine?: boolean;
  /** Its text starts on the next line. */
  readonly isHeredoc?: boolean;
}

/** A bracket, or a word that opens a block, with its partner. */
export type Pair = readonly [open: RegExp, close: RegExp];

export interface Lexicon {
  /** Of two that start at one place, the earlier counts. */
  readonly stretches: readonly Stretch[];
  readonly pairs: readonly Pair[];
  /** The separators whose absence can be proved, by putting one in. */
  readonly separators: string;
  /** Code that no version of the language can take. It counts only on a line that the grammar complains about. */
  readonly impossible?: RegExp;
  /** `#if` chooses between branches. */
  readonly hasConditionals?: boolean;
  /** Any word may be a macro, which stands for any tokens. */
  readonly hasMacros?: boolean;
}

const BRACKETS: Pair[] = [
  [/\(/, /\)/],
  [/\[/, /\]/],
  [/\{/, /\}/],
];

const BACKSLASH = /\\\r\n|\\[^]/;
const DOLLAR_BRACE = /\$\{/;
const HASH_BRACE = /#\{/;

const SLASH_COMMENT: Stretch = { open: /\/\/.*/, isComment: true };
const HASH_COMMENT: Stretch = { open: /#.*/, isComment: true };
const STAR_COMMENT: Stretch = { open: /\/\*/, close: "\\*/", isComment: true };
const SHEBANG: Stretch = { open: /^#!(?!\[).*/, isComment: true };
const COMMENTS = [SHEBANG, SLASH_COMMENT, STAR_COMMENT];
const NESTING_COMMENTS = [SHEBANG, SLASH_COMMENT, { ...STAR_COMMENT, nested: /\/\*/ }];

const LONG_STRING: Stretch = { open: /"/, close: '"', escape: BACKSLASH };
const STRING: Stretch = { ...LONG_STRING, isOneLine: true };
const EITHER_QUOTE: Stretch = { open: /(["'])/, close: "$1", escape: BACKSLASH, isOneLine: true };
const EITHER_TRIPLE: Stretch = { open: /("""|''')/, close: "$1", escape: BACKSLASH };
/** An apostrophe that starts no such thing is left alone: it may be a lifetime, or part of a number. */
const CHARACTER: Stretch = { open: /'(?:\\.[^'\n]{0,9}|[^'\\\n])'/u };
const QUOTED_NAME: Stretch = { open: /`.*?`/ };

/** An operator without its right side, two `=` or two commas in a row, or two numbers with nothing between them. */
const NO_OPERAND = new RegExp(
  [
    String.raw`(?<=[\w)\]"] )(?<!\b(?:operator|def|alias \w+) )(?:[-+*/:=!]?=|[-+/])(?:\s*[;)\]}]| += |\s*$)`,
    String.raw`(?<=[\w)\]"] )(?:&&|\|\|)\s+\)`,
    String.raw`(?<=[\w)\]"] ):?=\s*,`,
    String.raw`(?<=[\w)"]),(?<!\$\w+,)\s*,`,
    String.raw`(?<=\w)\(\s*,`,
    String.raw`(?<![\w.])\d+ +\d+\b`,
  ].join("|"),
);

const USUAL = { pairs: BRACKETS, separators: ";,", impossible: NO_OPERAND };
const WITHOUT_SEMICOLONS = { ...USUAL, separators: "," };

const c: Lexicon = {
  stretches: [
    { open: /\/\/(?:\\\r?\n|.)*/, isComment: true },
    STAR_COMMENT,
    { open: /#(?<=^[ \t]*#)(?:\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|\\\r?\n|.)*/m, isComment: true },
    { open: /(?<=\b(?:u8|[uUL])?)R"([^\s()\\]{0,16})\(/, close: '\\)$1"' },
    STRING,
    { open: /(?<!\b\d[\w.']*)'(?:\\.|[^'\\\n])+'/ },
  ],
  pairs: BRACKETS,
  separators: ";,",
  // A macro's arguments can be any tokens, but they do not end a statement.
  impossible: /(?<=[\w)\]"] )(?<!\boperator )(?:[-+*/=!]?=|[-+/])(?:\s*;| += )/,
  hasConditionals: true,
  hasMacros: true,
};

const CSHARP_HOLE = { hole: /\{/, close: '"' };
const csharp: Lexicon = {
  ...USUAL,
  stretches: [
    ...COMMENTS,
    { open: /#(?<=^[ \t]*#).*/m, isComment: true },
    { open: /("{3,})/, close: "$1" },
    { ...CSHARP_HOLE, open: /\$@"|@\$"/, escape: /""|\{\{/ },
    { ...CSHARP_HOLE, open: /\$"(?!"")/, escape: /\\.|\{\{/, isOneLine: true },
    { open: /@"/, close: '"', escape: /""/ },
    STRING,
    CHARACTER,
  ],
  hasConditionals: true,
};

const CSS_STRETCHES: Stretch[] = [STAR_COMMENT, { open: /\\./ }, { open: /url\((?:\\.|[^"'()\\\n])*\)/i }];
const css: Lexicon = { stretches: [...CSS_STRETCHES, EITHER_QUOTE], pairs: BRACKETS, separators: ";" };
const scss: Lexicon = { ...css, stretches: [...CSS_STRETCHES, SLASH_COMMENT, { ...EITHER_QUOTE, hole: HASH_BRACE }] };

const dart: Lexicon = {
  ...USUAL,
  stretches: [
    ...NESTING_COMMENTS,
    { open: /\br("""|''')/, close: "$1" },
    { open: /\br(["'])/, close: "$1", isOneLine: true },
    { ...EITHER_TRIPLE, hole: DOLLAR_BRACE },
    { ...EITHER_QUOTE, hole: DOLLAR_BRACE },
  ],
};

const elixir: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    HASH_COMMENT,
    { open: /(?<![\w?!])\?\\?[^]/ },
    { open: /~[A-Z]\w*("""|''')/, close: "^[ \\t]*$1" },
    { open: /~[a-z]("""|''')/, close: "$1", escape: BACKSLASH, hole: HASH_BRACE },
    { open: /~[A-Z]\w*([^\w\s<>~=])/, close: "$1", escape: BACKSLASH },
    { open: /~[a-z]([^\w\s])/, close: "$1", escape: BACKSLASH, hole: HASH_BRACE },
    { ...EITHER_TRIPLE, hole: HASH_BRACE },
    { ...EITHER_QUOTE, hole: HASH_BRACE, isOneLine: false },
  ],
  pairs: [...BRACKETS, [/(?<![\w.:@])(?:do|fn)(?![\w?!:])/, /(?<![\w.:@])end(?![\w?!:])/]],
};

const go: Lexicon = { ...WITHOUT_SEMICOLONS, stretches: [...COMMENTS, { open: /`/, close: "`" }, STRING, CHARACTER] };

const hcl: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    ...COMMENTS,
    HASH_COMMENT,
    { open: /<<-?([\w-]+)(?=\r?$)/m, close: "^[ \\t]*$1[ \\t]*$", isHeredoc: true },
    { ...STRING, escape: /\\.|\$\$\{|%%\{/, hole: /[$%]\{/ },
  ],
};

/** Tags may stay open, so only a comment or an attribute's value can be wrong for certain. */
const html: Lexicon = {
  stretches: [
    { open: /<!--/, close: "(?<=--!?)>", isComment: true },
    { open: /<(script|style|textarea)\b[^]*?(?:<\/\1|$)/i, isComment: true },
    { open: /\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|<\?.*?\?>/, isComment: true },
  ],
  pairs: [],
  separators: "",
  // A value that runs into the next tag, and ends there at the quote that should open another value, or never ends.
  impossible: /<[a-z][^<>]*?\s[\w:-]+="[^"<>]*>[^"]*(?:="[^\s/>]|$)/i,
};

const java: Lexicon = {
  ...USUAL,
  stretches: [...COMMENTS, { open: /"""/, close: '"""', escape: BACKSLASH }, STRING, CHARACTER],
};

const kotlin: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    ...NESTING_COMMENTS,
    { open: /\$\$+"""/, close: '"{3,}' },
    { open: /"""/, close: '"{3,}', hole: DOLLAR_BRACE },
    { ...STRING, open: /\$\$+"/, hole: /\$\$+\{/ },
    { ...STRING, hole: DOLLAR_BRACE },
    CHARACTER,
    QUOTED_NAME,
  ],
};

const lua: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    SHEBANG,
    { open: /--\[(=*)\[/, close: "\\]$1\\]", isComment: true },
    { open: /--.*/, isComment: true },
    { open: /\[(=*)\[/, close: "\\]$1\\]" },
    { ...EITHER_QUOTE, escape: /\\z\s*|\\\r\n|\\[^]/ },
  ],
  pairs: [...BRACKETS, [/\b(?:function|if|do)\b/, /\bend\b/], [/\brepeat\b/, /\buntil\b/]],
};

const nix: Lexicon = {
  stretches: [
    HASH_COMMENT,
    STAR_COMMENT,
    { open: /(?<![\w'])''/, close: "''", escape: /''[$']|''\\[^]|\$\$/, hole: DOLLAR_BRACE },
    { ...LONG_STRING, escape: /\\[^]|\$\$/, hole: DOLLAR_BRACE },
  ],
  pairs: [...BRACKETS, [/(?<![\w'./-])let(?![\w'./-]|\s*\{)/, /(?<![\w'./-])in(?![\w'./-])/]],
  separators: ";",
  impossible: /(?<=[\w"] )=\s*[;)\]}]/,
};

const php: Lexicon = {
  ...USUAL,
  stretches: [
    // The text around the code.
    { open: /(?:^|\?>)[^]*?(?:<\?(?:php\b|=|(?=\s))|$)/i, isComment: true },
    { open: /(?:\/\/|#(?!\[))(?:(?!\?>).)*/, isComment: true },
    STAR_COMMENT,
    { open: /<<<[ \t]*["']?(\w+)["']?/, close: "^[ \\t]*$1\\b" },
    { ...LONG_STRING, hole: /\{(?=\$)/ },
    { open: /(['`])/, close: "$1", escape: BACKSLASH },
  ],
};

const FORMATTED = { escape: /\\[^{]|\{\{/, hole: /\{/ };
const python: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    // Not the # of a format, as in {size:#x}.
    { open: /(?<!:[<>^+ 0-9]{0,2}(?=#\w*\}))#.*/, isComment: true },
    { ...EITHER_TRIPLE, ...FORMATTED, open: /\b(?:r?[ft]|[ft]r)("""|''')/i },
    { ...EITHER_QUOTE, ...FORMATTED, open: /\b(?:r?[ft]|[ft]r)(["'])/i },
    EITHER_TRIPLE,
    EITHER_QUOTE,
  ],
};

/** Where a value starts, so that `/` and `%` are no operators and `if` is no modifier. */
const RUBY_VALUE = String.raw`(?:^|[=(,\[{;|&!~?:+*<>]|(?<![.\w])(?:if|unless|elsif|when|and|or|not|then|else|do|in))[ \t]*`;
/** That, or the first argument of a call without parentheses. */
const RUBY_LITERAL = String.raw`(?:(?<=${RUBY_VALUE})(?<!\S:)(?<![ (\[]:)|(?<=\w )(?<!\bdef )(?=.[^\s=]))`;
const RUBY_QUOTED = { close: "$1", escape: BACKSLASH, hole: HASH_BRACE };
const RUBY_WORD = String.raw`(?<![\w@$]|(?<!\.)\.\s*|(?<!\w):|::|\bdef )`;
const RUBY_WORD_END = String.raw`(?![\w?!]|:(?!:))`;
const RUBY_OPENERS = [
  // Not a method that is defined by `=`.
  String.raw`def(?= )(?! +(?:[\w.]+[?!]? +|[^\s(]+\([^)\n]*\) *)=(?![=~(]))|class|module|begin|case|for`,
  String.raw`(?=if|unless|while|until)(?<=${RUBY_VALUE})(?<!\\\r?\n[ \t]*|[\w$][?!] +|\$. +|:\w*[^\w\s]+ +)(?:if|unless|while|until)`,
  String.raw`do(?<!^[ \t]*(?:while|until|for)\b.{0,200})`,
].join("|");
const ruby: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    HASH_COMMENT,
    { open: /^=begin\b/m, close: "^=end\\b.*", isComment: true },
    { open: /^__END__\r?$[^]*/m, isComment: true },
    { open: /\$['"`/]|(?<![\w)\]"'?$])\?\\?[^\w\s](?![\w])|(?<=\bdef |[.:])`/ },
    {
      open: /<<[~-]?(?:["'`](?=.+?["'`])|(?<=[~-])|(?=[A-Z]))((?<=["'`])[^"'`\n]+|\w+)["'`]?/,
      close: "^[ \\t]*$1$",
      isHeredoc: true,
    },
    { open: new RegExp(String.raw`(?=%)${RUBY_LITERAL}%[qwis]([^\w\s])`, "m"), close: "$1", escape: BACKSLASH },
    { ...RUBY_QUOTED, open: new RegExp(String.raw`(?=%)${RUBY_LITERAL}%[QWIrx]?([^\w\s=])`, "m") },
    { ...RUBY_QUOTED, open: new RegExp(String.raw`(?=/)${RUBY_LITERAL}(/)`, "m") },
    { ...RUBY_QUOTED, open: /(["`])/ },
    { open: /'/, close: "'", escape: BACKSLASH },
  ],
  pairs: [
    ...BRACKETS,
    [
      new RegExp(String.raw`\b(?=[bcdfimuw])${RUBY_WORD}(?:${RUBY_OPENERS})${RUBY_WORD_END}`),
      new RegExp(String.raw`\b(?=end)${RUBY_WORD}end${RUBY_WORD_END}`),
    ],
  ],
};

const rust: Lexicon = {
  ...USUAL,
  stretches: [...NESTING_COMMENTS, { open: /\b[bc]?r(#*)"/, close: '"$1' }, LONG_STRING, CHARACTER],
};

const scala: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    ...NESTING_COMMENTS,
    { open: /(?<=\w)"""/, close: '"{3,}', escape: /\$\$/, hole: DOLLAR_BRACE },
    { open: /"""/, close: '"{3,}' },
    { ...STRING, open: /(?<=\w)"/, escape: /\\.|\$[$"]/, hole: DOLLAR_BRACE },
    STRING,
    CHARACTER,
    QUOTED_NAME,
  ],
};

/** The part of a pattern of `case` that has been read. Such a pattern ends in a lone ")". */
const CASE_PATTERN = String.raw`(?:\bcase .+\sin|;;&?|;&)\s*(?!\s|esac\b)(?:\\\r?\n|[^()\n;]|[$@?*+!]\([^()\n]*\))*`;

/** A reserved word of the shell counts only where a command starts. */
function shellWord(words: string): RegExp {
  const newLine = String.raw`^(?<!\\\r?\n)`;
  const leader = String.raw`[;&|()]|[{!] |\b(?:then|do|else|if|elif|while|until|time|fi|done|esac) `;
  const commandStart = String.raw`(?:${newLine}|${leader})(?:[ \t]|\\\r?\n)*`;
  return new RegExp(
    String.raw`(?=${words})(?<=${commandStart})(?<!${CASE_PATTERN}(?!esac))(?:${words})(?![^\s;&|()<>])`,
  );
}

const shell: Lexicon = {
  stretches: [
    { open: /\\[^\r\n]/ },
    { open: /(?<![^\s;&|(])#.*/, isComment: true },
    { open: /(?<!<|\(\([^)\n]*)<<-?[ \t]*["'\\]?([A-Za-z_][\w-]*)["']?/, close: "^\\t*$1$", isHeredoc: true },
    { open: /\$\{/, close: "\\}", escape: /\\[^]|"(?:\\[^]|[^"\\])*"|'[^'\n]*'/, nested: /\$\{/ },
    { open: /\$'/, close: "'", escape: BACKSLASH },
    { open: /'/, close: "'" },
    { ...LONG_STRING, hole: /\$\(/ },
    { open: /`/, close: "`", escape: BACKSLASH },
  ],
  pairs: [
    [/\(/, new RegExp(String.raw`(?=\))(?<!${CASE_PATTERN})\)`)],
    [shellWord("\\[\\["), /(?<=[\s)])\]\](?![^\s;&|)])/],
    [shellWord("if"), shellWord("fi")],
    [shellWord("case"), shellWord("esac")],
    [shellWord("for|while|until|select"), shellWord("done")],
    [/(?<![^\s;&|()])\{(?=\s)/, shellWord("\\}")],
  ],
  separators: "",
};

const swift: Lexicon = {
  ...WITHOUT_SEMICOLONS,
  stretches: [
    ...NESTING_COMMENTS,
    { open: /(#+)["/]/, close: '["/]$1' },
    { open: /"""/, close: '"""', escape: /\\[^(]/, hole: /\\\(/ },
    { ...STRING, escape: /\\[^(]/, hole: /\\\(/ },
    // A regular expression.
    { open: /\/(?<=[=(,:] ?\/)(?![\s*/])(?:\\.|[^/\\\n])+\// },
    QUOTED_NAME,
  ],
};

const zig: Lexicon = { ...USUAL, stretches: [SLASH_COMMENT, { open: /\\\\.*/ }, STRING, CHARACTER] };

/** By the name that `lexicon` has in grammar.json. */
export const LEXICONS = {
  c,
  csharp,
  css,
  dart,
  elixir,
  go,
  hcl,
  html,
  java,
  kotlin,
  lua,
  nix,
  php,
  python,
  ruby,
  rust,
  scala,
  scss,
  shell,
  swift,
  zig,
};
