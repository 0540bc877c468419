// A bundle of its own, so that only keys in TOML load it. The gate's parser is ten times as fast, but gives no spans.
export { ParseError, parseTOML } from "toml-eslint-parser";
