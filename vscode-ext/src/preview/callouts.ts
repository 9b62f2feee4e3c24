import type MarkdownIt from "markdown-it";
import type { StateCore, Token } from "markdown-it";

const START = /^\[!([\p{L}\p{N}_-]+)(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(.*)\n?/u;

/**
 * A markdown-it plugin for `> [!tip] Title`. It writes the classes of the server's renderer, but
 * leaves the content to the preview, which shows it as it is typed.
 */
export function callouts(markdown: MarkdownIt): void {
  markdown.core.ruler.before("inline", "wikic_callouts", (state) => {
    const closers = new Map<number, string>();
    state.tokens = state.tokens.flatMap((token, index) => {
      if (token.type === "blockquote_close") token.tag = closers.get(token.level) ?? token.tag;
      if (token.type !== "blockquote_open") return token;
      const title = openCallout(state, token, index);
      closers.set(token.level, token.tag);
      return [token, ...title];
    });
  });
}

/** Makes a callout of a quote that starts like one, and gives the tokens of its title. */
function openCallout(state: StateCore, quote: Token, index: number): Token[] {
  const [open, inline, close] = state.tokens.slice(index + 1, index + 4);
  const [line, name, fold, words] = START.exec(inline?.content ?? "") ?? [];
  if (open?.type !== "paragraph_open" || !inline || !close || !line || !name) return [];
  quote.tag = fold ? "details" : "div";
  quote.attrJoin("class", "wikic-callout");
  quote.attrSet("data-callout", name.toLowerCase());
  if (fold === "+") quote.attrSet("open", "");
  inline.content = inline.content.slice(line.length);
  open.hidden = close.hidden = inline.content === "";

  const tag = fold ? "summary" : "div";
  const start = new state.Token("wikic_title_open", tag, 1);
  start.attrSet("class", "wikic-callout-title");
  const title = new state.Token("inline", "", 0);
  title.content = words?.trim()
    ? words
    : name.charAt(0).toUpperCase() + name.slice(1).toLowerCase();
  title.children = [];
  return [start, title, new state.Token("wikic_title_close", tag, -1)];
}
