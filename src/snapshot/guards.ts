import path from "node:path";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { byteSize, printable } from "../base/wording.ts";
import type { Project } from "../tree/project.ts";
import { isInside, realHome, SETTINGS_FILE } from "../tree/root.ts";
import { isTooDeepToEnter, whyUnreadable } from "../tree/unreachable.ts";

const SYSTEM_FOLDERS = new Set(
  `/bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /root /run /sbin /srv /tmp /usr /usr/bin /usr/include
  /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var /var/lib /var/log /var/tmp /Applications /Library /System /Users /Volumes /private
  /private/etc /private/tmp /private/var`.split(/\s+/),
);
const KERNEL_FOLDERS = ["/proc", "/sys"];
const WINDOWS_FOLDERS = ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData"];

/** Such as System32, where Windows starts a program that is given no folder. A build service keeps its checkouts there. */
function isPartOfWindows(root: string): boolean {
  const windows = process.env.SystemRoot?.toLowerCase();
  if (!windows || !isInside(windows, root.toLowerCase())) return false;
  return ![".git", SETTINGS_FILE].some((name) => disk.existsSync(path.join(root, name)));
}

function whatItIs(root: string): string | undefined {
  if (root === path.parse(root).root) return "the top of the file system";
  if (isInside(root, realHome())) return root === realHome() ? "the home folder" : "above the home folder";
  const isSystem =
    SYSTEM_FOLDERS.has(root) ||
    KERNEL_FOLDERS.some((folder) => isInside(folder, root)) ||
    WINDOWS_FOLDERS.some((name) => process.env[name]?.toLowerCase() === root.toLowerCase()) ||
    isPartOfWindows(root);
  return isSystem ? "a system folder" : undefined;
}

export function isProjectFolder(root: string): boolean {
  return whatItIs(root) === undefined;
}

export function assertIsProject({ root }: Project): void {
  const what = whatItIs(root);
  if (what)
    throw new TxError(
      "LIMIT",
      `${printable(root)} is ${what}, which txedit does not snapshot`,
      "Run it inside a project's folder, or name one with -C.",
    );
}

export interface Amount {
  files: number;
  bytes: number;
}

/** Is told what a survey finds, folder by folder, each before those inside it. */
export interface Counter {
  readonly total: Amount;
  count(folder: string, amount: Amount): void;
  /** True for a counted folder that will be left out whatever else it holds, so the survey need not go on. */
  isHopeless?(folder: string): boolean;
}

export function addAmount(total: Amount, { files, bytes }: Amount): void {
  total.files += files;
  total.bytes += bytes;
}

/** Throws LIMIT as soon as the count passes a limit. */
export function strictCounter(project: Project): Counter {
  const total = { files: 0, bytes: 0 };
  const count = (folder: string, amount: Amount): void => {
    addAmount(total, amount);
    assertWithinLimits(project, total, folder);
  };
  return { total, count };
}

/** `where` is the folder in which the count ran out, and so the likeliest one to ignore. */
function assertWithinLimits({ settings: { snapshot } }: Project, { files, bytes }: Amount, where: string): void {
  if (files <= snapshot.maxFiles && bytes <= snapshot.maxBytes) return;
  const [amount, setting] =
    files > snapshot.maxFiles ? [`${snapshot.maxFiles} files`, "maxFiles"] : [byteSize(snapshot.maxBytes), "maxBytes"];
  throw new TxError(
    "LIMIT",
    `the tree holds more than ${amount}, so no snapshot was taken${where && ` (the count ran out in ${printable(where)})`}`,
    `List what needs no safety net in .txeditignore, or raise snapshot.${setting} in txedit.json.`,
  );
}

/** Stops at the first file, however large the folder. What cannot be looked into may hold some. */
export function holdsFiles(file: string): boolean {
  try {
    if (!disk.lstatSync(file, { throwIfNoEntry: false })?.isDirectory() || isTooDeepToEnter(file)) return true;
    return disk.readdirSync(file).some((name) => holdsFiles(path.join(file, name)));
  } catch (error) {
    if (whyUnreadable(error)) return true;
    throw error;
  }
}
