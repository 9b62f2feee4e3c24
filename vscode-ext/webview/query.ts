// The page of the query panel. Its table is HTML from the server's renderer, which escapes all text.

import type { FromPage, Question, ToPage } from "../src/preview/query-messages";
import "./preview.css";
import "./query.css";

const PAUSE_MS = 400;

const editor = acquireVsCodeApi();
const send = (message: FromPage) => editor.postMessage(message);
const form = element("form");
const table = element("main");
let shown = "";
let timer: number | undefined;

function element<Name extends keyof HTMLElementTagNameMap>(name: Name) {
  const found = document.querySelector(name);
  if (!found) throw new Error(`the page has no ${name}`);
  return found;
}

function ask(): void {
  send({ question: Object.fromEntries(new FormData(form)) as unknown as Question });
}

form.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE_MS);
});

table.addEventListener("click", (event) => {
  const link = (event.target as Element).closest("a:not(.wikic-outside)")?.getAttribute("href");
  if (!link) return;
  event.preventDefault();
  event.stopPropagation();
  send({ open: link });
});

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  element("p").textContent = "error" in data ? data.error : "";
  table.hidden = "error" in data;
  if ("error" in data || data.html === shown) return;
  element("base").href = data.base;
  // eslint-disable-next-line no-restricted-properties -- the renderer has escaped all text
  table.innerHTML = shown = data.html;
});

ask();
