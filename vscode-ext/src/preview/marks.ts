import type MarkdownIt from "markdown-it";
import type { StateBlock, StateCore, StateInline } from "markdown-it";

/** A markdown-it plugin for `==highlights==`, `%% comments %%`, tasks and `^block` ids. */
export function marks(markdown: MarkdownIt): void {
  markdown.block.ruler.before("table", "wikic_comment", readCommentBlock);
  markdown.inline.ruler.before("emphasis", "wikic_comment", readComment);
  markdown.inline.ruler.before("emphasis", "wikic_highlight", readHighlight);
  markdown.core.ruler.before("inline", "wikic_block_ids", takeBlockIds);
  markdown.core.ruler.push("wikic_tasks", addCheckboxes);
}

/** A comment that opens a block and goes on beyond its line. One that never ends hides the rest. */
function readCommentBlock(state: StateBlock, first: number, end: number): boolean {
  const line = (index: number) =>
    state.src.slice((state.bMarks[index] ?? 0) + (state.tShift[index] ?? 0), state.eMarks[index]);
  if (!line(first).startsWith("%%") || line(first).includes("%%", 2)) return false;
  let last = first + 1;
  while (last < end && !line(last).includes("%%")) last++;
  state.line = Math.min(last + 1, end);
  const after =
    last < end
      ? line(last)
          .replace(/^.*?%%/, "")
          .trim()
      : "";
  if (after) {
    state.push("paragraph_open", "p", 1).map = [last, last + 1];
    Object.assign(state.push("inline", "", 0), { content: after, children: [] });
    state.push("paragraph_close", "p", -1);
  }
  return true;
}

function readComment(state: StateInline): boolean {
  if (!state.src.startsWith("%%", state.pos)) return false;
  const end = state.src.indexOf("%%", state.pos + 2) + 2;
  if (end === 1 || end > state.posMax) return false;
  state.pos = end;
  return true;
}

function readHighlight(state: StateInline, silent: boolean): boolean {
  if (silent || !state.src.startsWith("==", state.pos)) return false;
  const [start, limit] = [state.pos + 2, state.posMax];
  const end = state.src.indexOf("==", start);
  if (end <= start || end + 2 > limit || /^[\s=]|\s$/.test(state.src.slice(start, end)))
    return false;
  state.push("mark_open", "mark", 1);
  [state.pos, state.posMax] = [start, end];
  state.md.inline.tokenize(state);
  [state.pos, state.posMax] = [end + 2, limit];
  state.push("mark_close", "mark", -1);
  return true;
}

/** A block's id is not shown, and becomes the id that links to it use. */
function takeBlockIds({ tokens }: StateCore): void {
  tokens.forEach((token, index) => {
    const [whole, id] = /(?:^|\s)\^([\p{L}\p{N}_-]+)$/u.exec(token.content) ?? [];
    const open = tokens[index - 1];
    if (token.type !== "inline" || open?.type !== "paragraph_open" || !whole || !id) return;
    token.content = token.content.slice(0, -whole.length);
    // A tight list shows no paragraphs.
    (open.hidden ? tokens[index - 2] : open)?.attrSet("id", `block-${id.toLowerCase()}`);
  });
}

function addCheckboxes(state: StateCore): void {
  state.tokens.forEach((token, index) => {
    const first = token.children?.[0];
    if (state.tokens[index - 2]?.type !== "list_item_open" || first?.type !== "text") return;
    const [box, status] = /^\[([^[\]\d])\](?=\s|$)/u.exec(first.content) ?? [];
    if (!box || !status) return;
    first.content = first.content.slice(box.length);
    const checkbox = new state.Token("html_inline", "", 0);
    const checked = "xX-".includes(status) ? " checked" : "";
    checkbox.content = `<span class="wikic-task" data-status="${state.md.utils.escapeHtml(status)}"><input type="checkbox" disabled${checked}></span>`;
    token.children?.unshift(checkbox);
  });
}
