export const isPython = (path: string): boolean => /\.pyi?$/.test(path);
export const isStub = (path: string): boolean => path.endsWith(".pyi");
export const isPackageFile = (path: string): boolean => /(?:^|\/)__init__\.pyi?$/.test(path);
