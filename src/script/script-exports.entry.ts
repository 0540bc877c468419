// What "txedit" and "txedit/global" are inside a script, whether or not the project has txedit installed.
export const { tx } = globalThis as { tx?: unknown };
