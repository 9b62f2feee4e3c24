/** Keeps VS Code from reading `$(name)` as an icon, or `[text](command:…)` as a link. */
export function plain(text: string): string {
  return text.replace(/([$\]])\(/g, "$1\u200b(");
}

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
