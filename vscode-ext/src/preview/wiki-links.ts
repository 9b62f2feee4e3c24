import type MarkdownIt from "markdown-it";
import type { StateInline } from "markdown-it";

/** The address of a link's target, relative to the document being rendered. */
export type FindTarget = (destination: string, environment: unknown) => string | undefined;

interface WikiLink {
  destination: string;
  label: string | undefined;
  isEmbed: boolean;
}

const IMAGE = /\.(avif|bmp|gif|jpe?g|png|svg|webp)$/i;

/** A markdown-it plugin that renders `[[links]]` and `![[embeds]]`. It resolves nothing itself. */
export function wikiLinks(markdown: MarkdownIt, findTarget: FindTarget): void {
  markdown.inline.ruler.before("link", "wikic_link", readWikiLink);
  // Targets are looked up while rendering, because VS Code caches what it has parsed.
  markdown.renderer.rules.wikic_link = (tokens, index, options, environment, renderer) => {
    const { destination, label, isEmbed } = tokens[index]?.meta as WikiLink;
    const text = label ?? destination;
    const address = findTarget(destination, environment);
    if (address === undefined) {
      return `<span class="wikic-unresolved">${markdown.utils.escapeHtml(text)}</span>`;
    }
    // Ordinary tokens, so that the preview treats them as it does any other link or image.
    const state = new markdown.inline.State("", markdown, environment, []);
    if (isEmbed && IMAGE.test(address)) pushImage(state, address, text);
    else pushLink(state, address, text);
    return renderer.renderInline(state.tokens, options, environment);
  };
}

function readWikiLink(state: StateInline, silent: boolean): boolean {
  const pattern = /(!?)\[\[((?:(?!\[\[|\]\]).)+)\]\]/y;
  pattern.lastIndex = state.pos;
  const [whole, bang, inside] = pattern.exec(state.src) ?? [];
  if (!whole || !inside?.trim() || pattern.lastIndex > state.posMax) return false;
  if (!silent) {
    const [destination = "", label] = inside.split(/\\?\|(.*)/).map((part) => part.trim());
    const link: WikiLink = {
      destination,
      label: label === "" ? undefined : label,
      isEmbed: !!bang,
    };
    state.push("wikic_link", "", 0).meta = link;
  }
  state.pos += whole.length;
  return true;
}

function pushLink(state: StateInline, address: string, text: string): void {
  state.push("link_open", "a", 1).attrs = [["href", address]];
  state.push("text", "", 0).content = text;
  state.push("link_close", "a", -1);
}

/** A label such as `300` or `300x200` is the image's size. */
function pushImage(state: StateInline, address: string, text: string): void {
  const image = state.push("image", "img", 0);
  image.attrSet("src", address);
  image.attrSet("alt", "");
  const [, width, height] = /^(\d+)(?:x(\d+))?$/.exec(text) ?? [];
  if (width) image.attrSet("width", width);
  if (height) image.attrSet("height", height);
  image.children = [Object.assign(new state.Token("text", "", 0), { content: width ? "" : text })];
}
