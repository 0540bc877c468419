import { codex } from "./codex.mjs";

export const AGENTS = [codex];
