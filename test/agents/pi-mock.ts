import fs from "node:fs";
import { createRequire } from "node:module";

const manifest = JSON.parse(fs.readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const extension = createRequire(new URL("../../package.json", import.meta.url))(manifest.pi.extensions[0]);

/** Loads the built extension into a stand-in for pi. Giving it another's `entries` is a restart: pi reopens at the newest entry. */
export function startPi(cwd, { id = "session-1", entries = [] } = {}) {
  const [handlers, commands] = [{}, {}];
  const seen = { notices: [], previews: [], told: [], editor: "", aborted: false };
  const answers = { confirm: true, select: undefined };
  let leaf = entries.at(-1)?.id ?? null;
  let running;
  const append = (entry) => entries.push({ ...entry, parentId: leaf, id: (leaf = `e${entries.length}`) });
  const branch = (from = leaf) =>
    from === null ? [] : ((entry) => [...branch(entry.parentId), entry])(entries.find((one) => one.id === from));
  const emit = async (name, event = {}) => handlers[name]?.(event, context);
  const settle = async () => {
    running = false;
    await emit("agent_settled");
  };
  const context = {
    cwd,
    mode: "tui",
    hasUI: true,
    ui: {
      notify: (text, type) => seen.notices.push(`${type}: ${text}`),
      confirm: async (_title, text) => seen.previews.push(text) && answers.confirm,
      select: async (_title, options) => options.find((option) => answers.select?.test(option)),
      setEditorText: (text) => (seen.editor = text),
      theme: { fg: (_colour, text) => text },
    },
    sessionManager: { getSessionId: () => id, getLeafId: () => leaf, getBranch: () => branch() },
    isIdle: () => !running,
    abort: () => (seen.aborted = true),
    waitForIdle: () => (seen.aborted ? settle() : new Promise(() => {})),
    async navigateTree(target) {
      if (running) throw new Error("Wait for the current response to finish");
      leaf = target;
      return { cancelled: false };
    },
  };
  extension({
    on: (name, handler) => (handlers[name] = handler),
    registerCommand: (name, { handler }) => (commands[name] = handler),
    appendEntry: (customType, data) => append({ type: "custom", customType, data: JSON.parse(JSON.stringify(data)) }),
    sendMessage: ({ content }) => seen.told.push(content),
  });

  return {
    seen,
    answers,
    entries,
    command: (name, args = "") => commands[name](args, context),
    conversation: () =>
      branch()
        .filter(({ type }) => type === "message")
        .map(({ text }) => text),
    /** One prompt and one tool call, which `work` carries out. Gives what the tool_call handler returned. */
    async prompt(text, tool, work, { settles = true } = {}) {
      running = true;
      await emit("before_agent_start", { prompt: text });
      append({ type: "message", text });
      const verdict = await emit("tool_call", tool);
      work();
      await emit("tool_result", tool);
      if (settles) await settle();
      return verdict;
    },
  };
}
