// What the known servers do that the protocol leaves open.
import type * as Protocol from "vscode-languageserver-protocol";
import { clip, printable } from "../../base/wording.ts";

/** The protocol's number for that severity. */
const ERROR = 1;
const REASON_LENGTH = 300;

/** gopls shows a failure to load as work with this title, which lasts until the project is mended. */
export const LOAD_FAILURE_TITLE = "Error loading workspace";

/** With these, gopls shows its checking as work, so that the end of it can be waited for. */
export const GOPLS_OPTIONS = { verboseWorkDoneProgress: true, diagnosticsDelay: "0s" };

/** The title of the work in which a server checks files that nobody has opened, by the name that the server gives. */
export const PROJECT_CHECKS: Readonly<Record<string, RegExp>> = {
  gopls: /^diagnosing opened files/,
  "rust-analyzer": /^cargo /,
};

/** rust-analyzer's `experimental/serverStatus`. */
export interface ServerStatus {
  health?: "ok" | "warning" | "error";
  quiescent: boolean;
  message?: string | null;
}

/** A server's words, as one short line. */
export function asReason(said: string): string {
  return printable(clip(said.trim().replace(/\s+/g, " "), REASON_LENGTH));
}

export function failureIn({ health = "ok", message }: ServerStatus): string | undefined {
  if (health === "ok") return undefined;
  // Offline, the standard library's own dependencies cannot be fetched. No project needs them.
  const isHarmless = (part: string): boolean =>
    part.startsWith("Failed to read Cargo metadata with dependencies for sysroot");
  const parts = (message || `its health is "${health}"`).split(/\n+(?=Failed )/);
  return parts.find((part) => !isHarmless(part));
}

export function messageOf({ message }: Protocol.Diagnostic): string {
  return typeof message === "string" ? message : message.value;
}

export function isError({ severity = ERROR }: Protocol.Diagnostic): boolean {
  return severity === ERROR;
}

/** gopls or clangd lacks something that the file imports, and so cannot tell what its names mean. */
export function isMissingImport({ code }: Pick<Protocol.Diagnostic, "code">): boolean {
  return code === "BrokenImport" || code === "pp_file_not_found";
}

/** The file is in no crate or package that is built, or clangd gave up on it. */
export function meansUnchecked(diagnostic: Protocol.Diagnostic): boolean {
  const { code, source } = diagnostic;
  const isInNoPackage = source === "go list" && !isError(diagnostic);
  return isInNoPackage || code === "unlinked-file" || code === "fatal_too_many_errors";
}

/** rust-analyzer finds some of the compiler's errors too, and tells them in other words. */
export function withoutEchoes(errors: readonly Protocol.Diagnostic[]): Protocol.Diagnostic[] {
  const compiled = errors.filter(({ source }) => source === "rustc");
  const isEcho = ({ source, range }: Protocol.Diagnostic): boolean =>
    source === "rust-analyzer" &&
    compiled.some((other) => other.range.start.line <= range.end.line && range.start.line <= other.range.end.line);
  return errors.filter((error) => !isEcho(error));
}
