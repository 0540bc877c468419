import { codex } from "./codex.mjs";
import { gemini } from "./gemini.mjs";
import { opencode } from "./opencode.mjs";
import { pi } from "./pi.mjs";

export const AGENTS = [codex, gemini, pi, opencode];
