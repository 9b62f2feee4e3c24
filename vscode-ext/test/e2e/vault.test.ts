// A writer in an Obsidian vault, in order: later steps see the files that earlier ones left.

import type cytoscape from "cytoscape";
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();
const step = (name: string, run: () => Promise<void>) =>
  void test(name, () => editor.step(name, run));
const SUGGESTION = ".suggest-widget.visible .monaco-list-row";

before(() => editor.start({ copyOf: path.join(__dirname, "vault") }));
after(() => editor.stop());

const row = (name: string) => editor.explorerRow(name);

async function drag(name: string, folder: string): Promise<void> {
  await row(name).hover();
  await editor.page.mouse.down();
  // A list takes a drop only after the pointer has moved over it.
  for (const x of [60, 70, 80]) await row(folder).hover({ position: { x, y: 10 }, force: true });
  await editor.page.mouse.up();
}

async function rename(file: string, after: string, name: string): Promise<void> {
  await editor.open(file, after);
  await editor.press("F2");
  await (await editor.see(".rename-box input")).fill(name);
  await editor.press("Enter");
}

step("a drag keeps the links before any note has been opened", async () => {
  await editor.see(".statusbar-item", /wikic: \d+ entities/);
  await drag("Moss.md", "a");
  // VS Code asks whether an extension may edit files along with a move.
  await editor.click(".monaco-dialog-box .monaco-checkbox");
  await editor.click(".monaco-dialog-box .monaco-button", "OK");
  await editor.seeSaved("Index.md", "[Moss](a/Moss.md)");
});

step("a rename to a name that another folder has keeps the link, and is undone", async () => {
  await rename("a/r.md", "[[no", "target");
  await editor.seeOnDisk("a/target.md", "meant");
  await editor.seeSaved("a/r.md", "target]]");
  assert.doesNotMatch(editor.read("a/r.md"), /b\/target/);
  await editor.open("a/r.md", "[[");
  await editor.press("Control+z");
  await editor.seeOnDisk("a/note.md", "meant");
  await editor.seeSaved("a/r.md", "[[note]]");

  for (const name of ["Note", "sub/memo"]) {
    await rename("a/r.md", "[[", name);
    await editor.seeSaved("a/r.md", `[[${path.basename(name)}]]`);
  }
  await editor.seeOnDisk("sub/memo.md", "meant");
});

step("a note that was moved while it was open is not written back", async () => {
  await editor.open("a/Moss.md");
  await drag("Moss.md", "b");
  await editor.seeSaved("Index.md", "(b/Moss.md)");
  await drag("Moss.md", "sub");
  await editor.seeSaved("Index.md", "(sub/Moss.md)");
  fs.renameSync(path.join(editor.folder, "sub/Moss.md"), path.join(editor.folder, "sub/Peat.md"));
  await row("Peat.md").waitFor();
  await rename("Index.md", "[[Fe", "Bracken");
  await editor.seeSaved("sub/Peat.md", "[[Bracken]]");
  await editor.seeSaved("Index.md", "[[Bracken]]");
  const files = fs.readdirSync(editor.folder, { recursive: true, encoding: "utf8" });
  assert.deepEqual(
    files.filter((it) => it.endsWith("Moss.md")),
    [],
  );
  await editor.command("View: Close All Editors");
});

step("following a link to a missing note creates it, and typing goes on there", async () => {
  await editor.open("Books.md", "[[Du");
  await editor.press("F12");
  await editor.see(".quick-input-title", "does not exist yet");
  await editor.screenshot("missing-note");
  await editor.pick("from Book Template");
  await editor.seeTab("Dune.md");
  await editor.type("7");
  await editor.seeSaved("Dune.md", "kind: book\nrating: 7\n");

  await editor.open("Books.md");
  await (await editor.see(".view-line .detected-link", "Emma")).click({ modifiers: ["Control"] });
  await editor.pick("Create Emma.md");
  await editor.seeTab("Emma.md");
  await editor.type("A match.");
  await editor.seeSaved("Emma.md", "A match.");
  await editor.seeNo('.tab:has-text("New note")');
});

step("a missing note is created from the preview too", async () => {
  await editor.open("Books.md");
  await editor.command("Markdown: Open Preview to the Side");
  await editor.webview().locator('a[href$=".wikic-missing"]', { hasText: "Ulysses" }).click();
  await editor.pick("Create Ulysses.md");
  await editor.seeTab("Ulysses.md");
  assert.ok(editor.has("Ulysses.md"));
  await editor.command("View: Close All Editors");
});

step("keys are offered as they are typed, and templates are not offered as targets", async () => {
  await editor.open("Dune.md", "rating: 7");
  await editor.type("\nshel");
  await editor.see(SUGGESTION, "shelfmark");
  await editor.screenshot("keys");
  await editor.press("Enter");
  await editor.type("B2");
  await editor.press("Control+End");
  await editor.type("[[Book");
  await editor.see(SUGGESTION, "Books");
  assert.equal(await editor.page.locator(SUGGESTION, { hasText: "Template" }).count(), 0);
  await editor.press("Enter");
  await editor.seeSaved("Dune.md", "shelfmark: B2\n---\n[[Books]]");
});

step("a note starts from a template, or as today's", async () => {
  await editor.command("wikic: New Entity");
  await editor.pick("Book Template");
  await editor.see(".quick-input-title", "New note from Book Template");
  await editor.type("Middlemarch\n");
  await editor.seeTab("Middlemarch.md");
  await editor.type("9");
  await editor.seeSaved("Middlemarch.md", "rating: 9\n");

  await editor.command("wikic: Open Today's Daily Note");
  await editor.see(".view-line", /##\sLog/);
  await editor.type("Rain.");
  const [today] = fs.readdirSync(path.join(editor.folder, "Daily"));
  await editor.seeSaved(`Daily/${today}`, "## Log\nRain.");
});

step("notes like the open one are offered", async () => {
  await editor.open("Bracken.md");
  await editor.command("wikic: Show Notes Like This One");
  await editor.see(".quick-input-title", "Notes like this one");
  await editor.pick("sub/Peat.md");
  await editor.seeTab("Peat.md");
});

step("a drag into a mem that may not be linked gets a warning", async () => {
  await editor.command("View: Close All Editors");
  editor.write("a/s.md", "[[r]]\n");
  editor.write("wikic.toml", 'mems.a.path = "a"\nmems.b.path = "b"\n');
  await editor.see(".statusbar-item", /wikic: 3 entities/);
  await editor.seeInExplorer("s.md", "wikic.toml");
  await drag("r.md", "b");
  await editor.see(".notification-toast", "the mem `a` may not link into `b`");
  await editor.command("Notifications: Clear All Notifications");
});

step("the labels of a large graph can be read, the largest clusters' first", async () => {
  for (let hub = 1; hub <= 45; hub++) {
    const name = (number: number) => `Everything about subject ${number}`;
    editor.write(`b/${name(hub)}.md`, `[[${name(1 + (hub % 4))}]]`);
    for (let spoke = 0; spoke < 3 + 120 / hub; spoke++) {
      editor.write(`b/${hub}/${spoke}.md`, `[[${name(hub)}]]`);
    }
  }
  await editor.see(".statusbar-item", /wikic: 7\d\d entities/);
  await editor.command("wikic: Show Graph of the Workspace");
  const graph = editor.webview();
  await graph.locator("#note", { hasText: "clusters" }).waitFor();
  await editor.screenshot("graph-clusters");
  const labels = await graph.locator("#canvas").evaluate((canvas: unknown) => {
    const { cy } = (canvas as Record<"_cyreg", { cy: cytoscape.Core }>)._cyreg;
    return cy.nodes().map((node) => ({
      text: String(node.style("label")),
      pixels: parseFloat(String(node.style("font-size"))) * cy.zoom(),
      box: node.renderedBoundingBox({ includeNodes: false, includeOverlays: false }),
    }));
  });
  assert.ok(labels.slice(0, 10).every(({ text }) => text !== ""));
  const shown = labels.filter(({ text }) => text !== "");
  // A box has a margin around its text.
  const MARGIN = 8;
  for (const [index, { text, pixels, box }] of shown.entries()) {
    assert.ok(pixels >= 11, `${text} is ${pixels} px high`);
    for (const { box: other } of shown.slice(index + 1)) {
      const across = Math.min(box.x2, other.x2) - Math.max(box.x1, other.x1);
      const down = Math.min(box.y2, other.y2) - Math.max(box.y1, other.y1);
      assert.ok(Math.min(across, down) <= MARGIN, `${text} is covered`);
    }
  }
});
