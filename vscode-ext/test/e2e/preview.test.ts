// Reading in the Markdown preview, and the table of a query. Later steps see what earlier ones left.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();
const boat = (length: number) => `---\nberth: "[[quay]]"\nlength: ${length}\n---\n`;
const files = {
  "quay.md": `---
keeper: "[[ines]]"
---
# Quay

> [!warning] Spring tides
> Ask [[ines]] ==first==. %%Not for visitors.%%

![[Boats.base#Here]]

\`\`\`base
filters: length > 10
views: [{ name: Long, order: [file.name] }]
\`\`\`

![[rules#Mooring]]
![[rules#^speed]]

Next: [[Fuel dock]]
`,
  "Boats.base": "views: [{ name: Here, filters: berth == this, order: [file.name, length] }]\n",
  "boats/Tern.md": boat(8),
  "boats/Heron.md": boat(12),
  "rules/rules.md": `# Rules

## Mooring
Two lines each. ![[cleat.svg|24]] ![far](https://example.org/a.png) <b id="raw">Bold</b>

![[quay]]

## Speed
Four knots. ^speed

No wash.
`,
  "rules/cleat.svg":
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle cx="4" cy="4" r="4" fill="teal"/></svg>',
};

const step = (name: string, run: () => Promise<void>) =>
  void test(name, () => editor.step(name, run));
const shown = (selector: string, text?: string | RegExp) =>
  editor.webview().locator(selector, { hasText: text }).first();

before(() => editor.start({ files }));
after(() => editor.stop());

step("the preview shows properties, callouts, views, sections and blocks", async () => {
  await editor.open("quay.md");
  await editor.command("Markdown: Open Preview to the Side");
  await shown(".wikic-view tr", /Tern\s*8/).waitFor();
  await shown(".wikic-properties a", "ines").waitFor();
  await shown('.wikic-callout[data-callout="warning"] mark', "first").waitFor();
  await shown(".wikic-count", /^1 row$/).waitFor();
  await shown(".wikic-embed .wikic-notice", "embeds itself").waitFor();
  await shown(".wikic-embed", "Four knots.").waitFor();
  const text = await shown(".markdown-body").innerText();
  assert.doesNotMatch(text, /No wash|Not for visitors|\^speed/);
  assert.match(text, /<b id="raw">Bold<\/b>/);
  const widths = await editor
    .webview()
    .locator(".wikic-embed img")
    .evaluateAll((images) =>
      Promise.all(
        (images as unknown as { decode(): Promise<void>; naturalWidth: number }[]).map((it) =>
          it.decode().then(() => it.naturalWidth),
        ),
      ),
    );
  assert.deepEqual(widths, [9]);
  await editor.screenshot("preview-embeds");
});

step("its tables and embeds follow other notes", async () => {
  editor.write("boats/Skua.md", boat(15));
  await shown(".wikic-view tr", /Skua\s*15/).waitFor();
  editor.write("rules/rules.md", files["rules/rules.md"].replace("Four", "Three"));
  await shown(".wikic-embed", "Three knots.").waitFor();
});

step("a row leads to its note", async () => {
  await shown(".wikic-view a", "Heron").click();
  await editor.see(".tab", "Heron.md");
  await editor.command("View: Close All Editors");
});

step("a query shows its table, which follows the files and says what is wrong", async () => {
  await editor.command("wikic: Run Query");
  await editor.see(".quick-input-title", "Run a query");
  await editor.type("length > 10");
  await editor.press("Enter");
  await shown(".wikic-count", "2 rows").waitFor();
  await editor.webview().getByLabel("Columns").fill("file.name, length, berth");
  editor.write("boats/Tern.md", boat(11));
  await shown("tr", /Tern\s*11/).waitFor();
  await editor.screenshot("query");
  await editor.webview().getByLabel("Sort").fill("length >");
  await shown("#error", "column").waitFor();
  await editor.webview().getByLabel("Sort").fill("");
  await shown("a", "Skua").click();
  await editor.see(".tab", "Skua.md");
});

step("a link to a missing note offers to create it, and opens it", async () => {
  await editor.command("View: Close All Editors");
  await editor.open("quay.md");
  await editor.command("Markdown: Open Preview to the Side");
  await shown("a.wikic-unresolved", "Fuel dock").click();
  await editor.see(".quick-input-title", "Fuel dock");
  await editor.screenshot("preview-missing");
  await editor.press("Enter");
  await editor.see(".tab", /fuel.dock\.md/i);
  await editor.seeNo('.tab:has-text("wikic-missing")');
});
