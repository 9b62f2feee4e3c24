import type MarkdownIt from "markdown-it";
import type { StateCore, StateInline } from "markdown-it";
import type { Preview } from "../server/protocol";

/** What the server has made for the document that is being rendered, once it has answered. */
export type FindPreview = (environment: unknown) => Preview | undefined;

/**
 * A markdown-it plugin that puts the server's HTML in the place of `[[links]]`, `![[embeds]]`,
 * `base` blocks and the frontmatter. It is looked up while rendering, because VS Code caches what
 * it has parsed.
 */
export function wikiLinks(markdown: MarkdownIt, findPreview: FindPreview): void {
  const { rules } = markdown.renderer;
  markdown.inline.ruler.before("link", "wikic_link", readWikiLink);
  markdown.core.ruler.push("wikic_embeds", makeRoomForEmbeds);

  rules.wikic_link = (tokens, index, _options, environment) => {
    const source = tokens[index]?.content ?? "";
    return findPreview(environment)?.links[source] ?? markdown.utils.escapeHtml(source);
  };
  rules.front_matter = (_tokens, _index, _options, environment) =>
    findPreview(environment)?.properties ?? "";

  const renderFence = rules.fence;
  rules.fence = (tokens, index, options, environment, renderer) => {
    const token = tokens[index];
    const bases = token?.info.trim() === "base" ? findPreview(environment)?.bases : undefined;
    const yaml = token?.content.trimEnd();
    const table = Object.entries(bases ?? {}).find(([source]) => source.trimEnd() === yaml)?.[1];
    if (token && table) return `<div${renderer.renderAttrs(token)}>${table}</div>\n`;
    return renderFence?.(tokens, index, options, environment, renderer) ?? "";
  };
}

function readWikiLink(state: StateInline, silent: boolean): boolean {
  const pattern = /!?\[\[(?!\[)((?:[^[\]\n]|\[[^[\]\n]*\])+)\]\]/y;
  pattern.lastIndex = state.pos;
  const [whole, inside] = pattern.exec(state.src) ?? [];
  if (!whole || !inside?.trim() || pattern.lastIndex > state.posMax) return false;
  // `[[1]](notes.md)` is a Markdown link with a label in brackets.
  if (/^\([^)\s]*[./#:]/.test(state.src.slice(pattern.lastIndex, pattern.lastIndex + 500)))
    return false;
  if (!silent) state.push("wikic_link", "", 0).content = whole.replaceAll("\\|", "|");
  state.pos += whole.length;
  return true;
}

/** A `<p>` cannot hold an embedded note or a table. */
function makeRoomForEmbeds({ tokens }: StateCore): void {
  tokens.forEach((token, index) => {
    const [open, close] = [tokens[index - 1], tokens[index + 1]];
    const hasEmbed = token.children?.some(
      (it) => it.type === "wikic_link" && it.content.startsWith("!"),
    );
    if (!hasEmbed || open?.type !== "paragraph_open" || !close) return;
    open.tag = close.tag = "div";
    open.attrJoin("class", "wikic-paragraph");
  });
}
