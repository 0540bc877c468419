export const hljs: {
  registerLanguage(name: string, language: unknown): void;
  listLanguages(): string[];
  getLanguage(nameOrAlias: string): object | undefined;
  highlight(text: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};
export const LANGUAGES: Record<string, unknown>;
