const CHECKS_OUT =
  /(?:^|[\s;&|(])git\s+(?:-[cC]\s+\S+\s+|--\S+\s+)*(?:checkout|switch|restore|stash|merge|rebase|pull|reset|cherry-pick|revert|am|bisect|submodule|clone)(?![\w-])/;

/** Whether a shell command has git write files that somebody wrote earlier. */
export function checksOutFiles(command: unknown): boolean {
  return CHECKS_OUT.test([command].flat().join(" "));
}
