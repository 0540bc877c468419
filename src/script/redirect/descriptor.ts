import { constants } from "node:fs";
import { devNull } from "node:os";
import { Content } from "../../change/content.ts";
import type { FileEntry } from "../../change/entry.ts";
import type { Held } from "../../stage/overlay.ts";
import type { Stage } from "../../stage/stage.ts";
import { assertWritable } from "../../tree/project.ts";
import { flagsArgument, modeArgument, pathArgument } from "./arguments.ts";
import { peek, rewrite } from "./draft.ts";
import { failingAs, failure } from "./errors.ts";
import { type LastLink, PassThrough, Target } from "./target.ts";

const { O_APPEND, O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_RDWR, O_TRUNC, O_WRONLY, R_OK, W_OK } = constants;
const NEW_FILE_MODE = 0o666;
const NO_BYTES = Buffer.alloc(0);

type Sink = (bytes: Buffer) => unknown;

/** The script's output. Its standard output and standard error are one stream. */
const print: Sink = (bytes) => process.stdout.write(bytes);
const OUTPUT_DEVICE = /^\/(dev\/std(out|err)|(dev|proc\/self)\/fd\/[12])$/;

/** An open file or folder of one overlay. Every write is staged at once, so closing it changes nothing. */
export class Descriptor {
  readonly stage: Stage;
  readonly held: Held;
  readonly #flags: number;
  readonly #sink: Sink | undefined;
  #position = 0;

  constructor(stage: Stage, held: Held, flags: number, sink?: Sink) {
    this.stage = stage;
    this.held = held;
    this.#flags = flags;
    this.#sink = sink;
  }

  /** Up to `length` bytes, good until the next write. Without a position it reads on from the last call. */
  read(length: number, position?: number): Buffer {
    const { entry } = this.held;
    if (this.#flags & O_WRONLY) throw failure("read")("EBADF");
    if (entry.kind !== "file") throw failure("read")("EISDIR");
    const start = position ?? this.#position;
    const bytes = failingAs(failure("read"), () => peek(entry.content)).subarray(start, start + length);
    if (position === undefined) this.#position += bytes.length;
    return bytes;
  }

  write(bytes: Buffer, position?: number): number {
    const entry = this.#writableEntry("write", "EBADF");
    if (bytes.length === 0) return 0;
    if (this.#sink) {
      this.#sink(Buffer.from(bytes));
      return bytes.length;
    }
    const start = this.#flags & O_APPEND ? entry.content.size : (position ?? this.#position);
    const end = start + bytes.length;
    if (start === 0 && end >= entry.content.size) this.#replace(entry, Content.ofBytes(Buffer.from(bytes)));
    else
      rewrite(entry.content, start, bytes, Math.max(end, entry.content.size), (content) =>
        this.#replace(entry, content),
      );
    if (position === undefined) this.#position = end;
    return bytes.length;
  }

  truncate(size: number): void {
    const entry = this.#writableEntry("ftruncate", "EINVAL");
    if (size !== entry.content.size)
      rewrite(entry.content, size, NO_BYTES, size, (content) => this.#replace(entry, content));
  }

  #replace(entry: FileEntry, content: Content): void {
    this.stage.overlay.revise(this.held, { ...entry, content });
  }

  #writableEntry(syscall: string, code: string): FileEntry {
    const { entry } = this.held;
    if (entry.kind === "file" && this.#flags & (O_WRONLY | O_RDWR)) return entry;
    throw failure(syscall)(code);
  }
}

function emptyFile(mode: number): FileEntry {
  return { kind: "file", mode, content: Content.ofBytes(NO_BYTES) };
}

/** The devices that may be written. Really opening /dev/stdout fails on a socket, and empties a file. */
function sinkAt(file: string): Sink | undefined {
  if (file === devNull) return () => {};
  return OUTPUT_DEVICE.test(file) ? print : undefined;
}

export function openDevice(stage: Stage, flags = O_WRONLY, sink = print): Descriptor {
  return new Descriptor(stage, { file: undefined, entry: emptyFile(NEW_FILE_MODE) }, flags, sink);
}

function lastLinkOf(file: string, flags: number): LastLink {
  if (flags & O_CREAT && (flags & O_EXCL || file.endsWith("/"))) return "name";
  return flags & O_NOFOLLOW ? "keep" : "follow";
}

/** open(2). `fail` words the errors of a call that opens files on its way, such as copyFile. */
export function openDescriptor(
  stage: Stage,
  value: unknown,
  givenFlags: unknown,
  givenMode?: unknown,
  fail?: Target["fail"],
): Descriptor | PassThrough {
  const given = pathArgument(value);
  const flags = flagsArgument(givenFlags);
  const mode = modeArgument(givenMode, NEW_FILE_MODE);
  const isExclusive = (flags & O_CREAT) !== 0 && (flags & O_EXCL) !== 0;
  const writes = (flags & (O_WRONLY | O_RDWR | O_TRUNC)) !== 0;
  const target = new Target(stage, given, fail ?? "open", lastLinkOf(given, flags));
  const { file, entry } = target;
  if (!writes && !(flags & O_CREAT) && target.realPath) return new PassThrough(target.realPath);
  const sink = sinkAt(given) ?? sinkAt(file);
  if (sink) return openDevice(stage, flags, sink);

  if (flags & O_CREAT && target.reachable().endsInSlash) throw target.fail("EISDIR");
  if (flags & O_CREAT && entry.kind === "absent") {
    target.assertNameCanChange();
    stage.overlay.put(file, emptyFile(mode & ~process.umask()));
    return new Descriptor(stage, stage.overlay.hold(file), flags);
  }
  target.existing();
  if (isExclusive) throw target.fail("EEXIST");
  if (flags & O_DIRECTORY && entry.kind !== "directory") throw target.fail("ENOTDIR");
  if (entry.kind === "symlink") throw target.fail("ELOOP");
  if (entry.kind === "directory" && (writes || flags & O_CREAT)) throw target.fail("EISDIR");
  if (writes) assertWritable(stage.project, file);
  target.assertPermits((writes ? W_OK : 0) | (flags & O_WRONLY ? 0 : R_OK));
  // The overlay refuses to replace a special file, and says why.
  if (entry.kind === "unknown") stage.overlay.put(file, emptyFile(mode));
  if (entry.kind === "file" && flags & O_TRUNC) stage.overlay.put(file, emptyFile(entry.mode));
  return new Descriptor(stage, stage.overlay.hold(file), flags);
}

/** Above any number that the system gives out, so that native code which is handed one fails with EBADF. */
const FIRST_NUMBER = 2 ** 30;
const numbered = new Map<unknown, Descriptor>();
let nextNumber = FIRST_NUMBER;

export function numberDescriptor(descriptor: Descriptor): number {
  numbered.set(nextNumber, descriptor);
  return nextNumber++;
}

export function descriptorNumbered(fd: unknown): Descriptor | undefined {
  return numbered.get(fd);
}

export function closeDescriptor(fd: unknown): void {
  numbered.delete(fd);
}
