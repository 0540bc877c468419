// What Node calls a pipe to a child is a pair of sockets. A sandbox that denies socket calls, as Codex's does, keeps the
// child from seeing the end of its input, and a child that is itself Node then drops all that it prints.
import { constants } from "node:fs";
import { disk, PRIVATE_FILE } from "./disk.ts";
import { inTemporaryFolder } from "./temporary.ts";

/** The descriptors at the two ends of a file or a pipe. Its name is gone, so nothing can be left behind. */
export interface Channel {
  reader: number;
  writer: number;
}

export function closeChannel({ reader, writer }: Channel): void {
  disk.closeSync(reader);
  disk.closeSync(writer);
}

/** A file that only this user can read. It loses its name before it gets its content. */
export function privateFile(content: string | Uint8Array = ""): Channel {
  return inTemporaryFolder((file) => {
    const channel = { writer: disk.openSync(file, "wx", PRIVATE_FILE), reader: disk.openSync(file, "r") };
    try {
      disk.unlinkSync(file);
      disk.writeFileSync(channel.writer, content);
      return channel;
    } catch (error) {
      closeChannel(channel);
      throw error;
    }
  });
}

/** Real pipes. Node has no call that makes one, so `mkfifo` does. */
export function realPipes(amount: number, mkfifo: (args: string[]) => unknown): Channel[] {
  return inTemporaryFolder((stem) => {
    const files = Array.from({ length: amount }, (_, index) => `${stem}-${index}`);
    try {
      mkfifo(["-m", "600", ...files]);
      return files.map((file) => ({
        reader: disk.openSync(file, constants.O_RDONLY | constants.O_NONBLOCK),
        writer: disk.openSync(file, constants.O_WRONLY),
      }));
    } finally {
      for (const file of files) disk.rmSync(file, { force: true });
    }
  });
}
