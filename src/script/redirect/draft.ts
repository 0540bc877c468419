// Content is immutable, yet many small writes must not each copy the file. So the newest version of a file owns one
// mutable buffer, and each older version keeps only what the next write replaced, for as long as someone refers to it.
import { Content } from "../../change/content.ts";

interface Version {
  readonly size: number;
  /** Shared by all versions. Past the newest one's size it holds zeros. */
  readonly store: { buffer: Buffer };
  next?: { version: Version; position: number; replaced: Buffer };
}

const versions = new WeakMap<Content, Version>();

function bytesAt(version: Version): Buffer {
  const steps: NonNullable<Version["next"]>[] = [];
  for (let step = version.next; step; step = step.version.next) steps.push(step);
  const bytes = Buffer.from(version.store.buffer.subarray(0, version.size));
  for (const { position, replaced } of steps.reverse()) if (position < bytes.length) replaced.copy(bytes, position);
  return bytes;
}

function newestVersion(content: Content): Version | undefined {
  const version = versions.get(content);
  return version?.next ? undefined : version;
}

/** The content's bytes without a copy, good until the next write. */
export function peek(content: Content): Buffer {
  return newestVersion(content)?.store.buffer.subarray(0, content.size) ?? content.bytes;
}

/**
 * Hands `accept` the content with `bytes` at `position` and a length of `size`. It may refuse by throwing, and is asked
 * before any memory is taken. To cut a file short, give no bytes and the new size as the position.
 */
export function rewrite(
  content: Content,
  position: number,
  bytes: Buffer,
  size: number,
  accept: (next: Content) => void,
): void {
  const old = newestVersion(content) ?? { size: content.size, store: { buffer: Buffer.from(content.bytes) } };
  const { store } = old;
  const version: Version = { size, store };
  const next = Content.deferred(size, () => bytesAt(version));
  accept(next);
  const end = size < old.size ? old.size : Math.min(old.size, position + bytes.length);
  old.next = { version, position, replaced: Buffer.from(store.buffer.subarray(position, end)) };
  if (size > store.buffer.length) store.buffer = Buffer.concat([store.buffer], Math.max(size, store.buffer.length * 2));
  if (size < old.size) store.buffer.fill(0, size, old.size);
  bytes.copy(store.buffer, position);
  versions.set(next, version);
}
