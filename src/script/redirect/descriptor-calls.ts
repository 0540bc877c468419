// The calls that take a descriptor, in their synchronous form.
import { bytesOf, integerArgument, lengthArgument, modeArgument, optionsArgument } from "./arguments.ts";
import type { Descriptor } from "./descriptor.ts";
import { invalidType } from "./errors.ts";
import { changeOwner, changeTimes } from "./metadata.ts";
import { statsOf } from "./stats.ts";

interface Span {
  offset?: unknown;
  length?: unknown;
  position?: unknown;
}

function viewArgument(buffer: unknown): Buffer {
  if (ArrayBuffer.isView(buffer)) return bytesOf(buffer);
  throw invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
}

function viewsArgument(buffers: unknown): Buffer[] {
  if (Array.isArray(buffers)) return buffers.map(viewArgument);
  throw invalidType("buffers", "an ArrayBufferView[]", buffers);
}

/** Undefined means the descriptor's own position. */
function positionArgument(position: unknown): number | undefined {
  return (typeof position === "number" || typeof position === "bigint") && position >= 0
    ? integerArgument("position", Number(position))
    : undefined;
}

/** The part of `buffer` that a read or a write names, by three arguments or by one object. */
function spanArguments(buffer: unknown, [first, ...rest]: unknown[]): [Buffer, number | undefined] {
  const view = viewArgument(buffer);
  const span: Span =
    typeof first === "object" && first !== null ? first : { offset: first, length: rest[0], position: rest[1] };
  const offset = integerArgument("offset", span.offset ?? 0, 0, view.length);
  const length = integerArgument("length", span.length ?? view.length - offset, 0, view.length - offset);
  return [view.subarray(offset, offset + length), positionArgument(span.position)];
}

export function readFile(descriptor: Descriptor, options: unknown): string | Buffer {
  const { encoding } = optionsArgument(options);
  const bytes = descriptor.read(Infinity);
  return encoding ? bytes.toString(encoding as BufferEncoding) : Buffer.from(bytes);
}

function writeFile(descriptor: Descriptor, data: unknown, options: unknown): void {
  const bytes = bytesOf(data, optionsArgument(options).encoding);
  if (bytes.length > 0) descriptor.write(bytes);
}

function ftruncate(descriptor: Descriptor, length: unknown): void {
  descriptor.truncate(lengthArgument(length));
}

export const DESCRIPTOR_CALLS: Record<string, (descriptor: Descriptor, ...args: unknown[]) => unknown> = {
  readFile,
  writeFile,
  appendFile: writeFile,
  ftruncate,
  truncate: ftruncate,
  close() {},
  fsync() {},
  fdatasync() {},
  read(descriptor, buffer, ...rest) {
    const [into, position] = spanArguments(buffer, rest);
    return into.length === 0 ? 0 : descriptor.read(into.length, position).copy(into);
  },
  readv(descriptor, buffers, position) {
    const views = viewsArgument(buffers);
    const bytes = descriptor.read(
      views.reduce((sum, view) => sum + view.length, 0),
      positionArgument(position),
    );
    return views.reduce((done, view) => done + bytes.copy(view, 0, done), 0);
  },
  write(descriptor, data, ...rest) {
    if (ArrayBuffer.isView(data)) return descriptor.write(...spanArguments(data, rest));
    return descriptor.write(bytesOf(data, rest[1], "buffer"), positionArgument(rest[0]));
  },
  writev(descriptor, buffers, position) {
    const views = viewsArgument(buffers);
    return views.length === 0 ? 0 : descriptor.write(Buffer.concat(views), positionArgument(position));
  },
  fstat: ({ stage, held }, options) => statsOf(stage.overlay, held.file, held.entry, optionsArgument(options).bigint),
  fchmod({ stage, held }, value) {
    const mode = modeArgument(value);
    if ("mode" in held.entry && held.entry.mode !== mode) stage.overlay.revise(held, { ...held.entry, mode });
  },
  fchown({ stage, held }, uid, gid) {
    if (held.file !== undefined) changeOwner(stage, held.file, uid, gid);
  },
  futimes({ stage, held }) {
    if (held.file !== undefined) changeTimes(stage, held.file);
  },
};
