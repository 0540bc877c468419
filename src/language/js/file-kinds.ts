import { scriptKindOf } from "../registry.ts";

export const isJavaScript = (file: string): boolean => scriptKindOf(file) === "javascript";
/** Markup with scripts inside it. */
export const isComponent = (file: string): boolean => scriptKindOf(file) === "component";
export const mayImport = (file: string): boolean => scriptKindOf(file) !== undefined;
export const isSource = (file: string): boolean => mayImport(file) && !isComponent(file);
export const isDeclaration = (file: string): boolean => /\.d\.[cm]?ts$/.test(file);
