// What the query panel and its page send each other.

/** Each field as it is typed. `select` and `sort` have commas between their expressions. */
export interface Question {
  from: string;
  where: string;
  select: string;
  sort: string;
  group_by: string;
}

export type FromPage = { question: Question } | { open: string };

/** `base` is the address from which those in the table start. */
export type ToPage = { html: string; base: string } | { error: string };

/** Splits at the commas that stand outside brackets and strings. */
export function expressions(list: string): string[] {
  const found = [""];
  let depth = 0;
  for (const [piece] of list.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^]/g)) {
    if ("([{".includes(piece)) depth++;
    if (")]}".includes(piece)) depth--;
    found.push(piece === "," && depth <= 0 ? "" : `${found.pop()}${piece}`);
  }
  return found.map((it) => it.trim()).filter(Boolean);
}
