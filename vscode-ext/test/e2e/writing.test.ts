// One sitting of a writer, in order: later steps see the files that earlier ones left.

import type cytoscape from "cytoscape";
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();
const step = (name: string, run: () => Promise<void>) =>
  void test(name, () => editor.step(name, run));
const SUGGESTION = ".suggest-widget.visible .monaco-list-row";
const FOCUSED_LINE = ".monaco-editor.focused .view-line";
const ROW = ".sidebar .monaco-list-row";

before(async () => {
  await editor.start();
  await editor.step("start", async () => {
    await editor.see(".statusbar-item", /wikic: 12 entities\s*$/);
  });
});
after(() => editor.stop());

step("a schema error appears while typing, and clears", async () => {
  await editor.open("decisions/shore-power.md", "status: accepted");
  await editor.type("d");
  await editor.see(".squiggly-error");
  await editor.see(".statusbar-item", "1 error");
  await editor.press("Escape", "F8");
  await editor.see(".marker-widget", "acceptedd");
  await editor.screenshot("schema-error");
  await editor.press("Escape", "End", "Backspace");
  await editor.seeNo(".squiggly-error");
  await editor.press("Escape", "Control+s");
});

step("a link is completed and followed", async () => {
  await editor.open("decisions/shore-power.md", "all night.");
  await editor.type(" See [[tid");
  await editor.see(SUGGESTION, "Tide gauge");
  await editor.screenshot("completion");
  await editor.press("Enter");
  await editor.seeSaved("decisions/shore-power.md", "See [[tide-gauge]]\n");
  await editor.open("decisions/shore-power.md", "[[tide");
  await editor.command("Show or Focus Hover");
  await editor.see(".monaco-hover", "water level");
  await editor.screenshot("hover");
  await editor.press("Escape", "F12");
  await editor.seeTab("tide-gauge.md");
});

step("an entity is renamed from a link", async () => {
  await editor.open("decisions/shore-power.md", "[[tide");
  await editor.press("F2");
  await (await editor.see(".rename-box input")).fill("level-sensor");
  await editor.press("Enter");
  await editor.seeSaved("decisions/shore-power.md", "[[level-sensor]]");
  await editor.seeSaved("systems/lock-gate.md", "[[level-sensor#Readings|the gauge]]");
  assert.ok(editor.has("systems/level-sensor.md") && !editor.has("systems/tide-gauge.md"));
  await editor.see(".statusbar-item", /wikic: 12 entities\s*$/);
});

step("a file is renamed in the explorer", async () => {
  await editor.renameInExplorer("systems/pump-house.md", "pumps.md");
  // VS Code asks once whether an extension may edit files along with a move.
  await editor.click(".monaco-dialog-box .monaco-button", "OK");
  await editor.seeSaved("systems/lock-gate.md", "[[pumps]]");
  await editor.seeSaved("notes/winter.md", "(../systems/pumps.md)");
  await editor.see(".statusbar-item", /wikic: 12 entities\s*$/);
});

step("backlinks are grouped by relationship, and a mention is linked", async () => {
  await editor.command("View: Close All Editors");
  await editor.open("systems/lock-gate.md");
  await editor.click(".codelens-decoration a", /4\sbacklinks/);
  for (const text of ["AFFECTS", "REFERENCES", "Night locking"]) await editor.see(ROW, text);
  await editor.click(ROW, /^\s*system/);
  await editor.see(ROW, "systems/substation.md");
  const mention = await editor.see(ROW, "Grease the lock gate");
  await editor.screenshot("backlinks");
  await mention.hover();
  await mention.getByLabel("Link This Mention").click();
  await editor.seeSaved("notes/winter.md", "Grease the [[lock-gate|lock gate]]");
});

step("the graph shows the neighbourhood and the workspace, and opens a node", async () => {
  await editor.command("View: Close All Editors");
  await editor.open("systems/lock-gate.md");
  await editor.see(".codelens-decoration", /5\sbacklinks/);
  await editor.command("wikic: Show Graph Around This Entity");
  const graph = editor.webview();
  await graph.locator("#title", { hasText: "Lock gate" }).waitFor();
  await graph.locator("#legend li", { hasText: "decision" }).waitFor();
  await editor.screenshot("graph");
  await graph.getByRole("button", { name: "Workspace" }).click();
  await graph.locator("#note", { hasText: "12 entities" }).waitFor();
  await editor.command("Preferences: Toggle between Light/Dark Themes");
  await graph.locator("body.vscode-light").waitFor();
  await editor.screenshot("graph-light");

  const position = await graph.locator("#canvas").evaluate((canvas: unknown) => {
    type Drawn = Record<"_cyreg", { cy: cytoscape.Core }>;
    return (canvas as Drawn)._cyreg.cy.$('[label = "Substation"]').renderedPosition();
  });
  await graph.locator("#canvas").click({ position });
  await editor.seeTab("substation.md");
});

step("markup in a title stays text in the graph", async () => {
  const title = "<img src=x> <b>bold</b>";
  editor.write("notes/markup.md", `---\ntitle: "${title}"\n---\n[[substation]]\n`);
  await editor.webview().locator("#nodes button", { hasText: title }).waitFor();
  assert.equal(await editor.webview().locator("img, b").count(), 0);
});

step("wiki-links work in the preview", async () => {
  await editor.command("View: Close All Editors");
  await editor.open("systems/lock-gate.md");
  await editor.command("Markdown: Open Preview to the Side");
  const link = editor.webview().getByRole("link", { name: "the gauge" });
  await link.waitFor();
  await editor.screenshot("preview");
  await link.click();
  await editor.see(".tab", "level-sensor.md");
  await editor.command("View: Close All Editors");
});

step("search finds words in the text", async () => {
  await editor.command("wikic: Search");
  await editor.see(".quick-input-title", "Search entities");
  await editor.type("substa");
  await editor.see(".quick-input-list .monaco-list-row", "systems/substation.md");
  await editor.press("Control+a");
  await editor.type("generators");
  await editor.see(".quick-input-list .monaco-list-row", "Shore power");
  await editor.screenshot("search");
  await editor.pick("Shore power");
  await editor.seeTab("shore-power.md");
});

step("a new entity starts with its type's skeleton", async () => {
  await editor.command("wikic: New Entity");
  await editor.see(".quick-input-title", "New entity");
  await editor.pick("decision");
  await editor.see(".quick-input-title", "New decision");
  await editor.type("Dredge the basin\n");
  await editor.seeSaved("decisions/dredge-the-basin.md", "## Context");
  await editor.see(FOCUSED_LINE, /Dredge\sthe\sbasin/);
  await editor.screenshot("new-entity");
  await editor.type("Silt.");
  await editor.seeSaved("decisions/dredge-the-basin.md", "## Context\nSilt.\n");
});

step("typing goes on in a field that a quick fix adds", async () => {
  // A field with a default is never missing.
  const schema = "schemas/harbour.yaml";
  editor.write(schema, editor.read(schema).replace("default: proposed, ", ""));
  editor.write("decisions/moorings.md", "# Moorings\n\n## Context\nA.\n\n## Outcome\nB.\n");
  await editor.open("decisions/moorings.md", "# Moor");
  await editor.see(".squiggly-error");
  await editor.press("Control+.");
  await editor.see(".action-widget .monaco-list-row.focused", "status");
  await editor.press("Enter");
  await editor.see(SUGGESTION, "accepted");
  await editor.type("acc");
  await editor.see(`${SUGGESTION}.focused`, "accepted");
  await editor.press("Enter");
  await editor.seeSaved("decisions/moorings.md", "---\nstatus: accepted\n---\n");
});

step("a quick fix creates a missing entity", async () => {
  await editor.open("notes/winter.md");
  await editor.type("[[slipway");
  await editor.see(".squiggly-error");
  await editor.press("Escape", "Control+.");
  await editor.see(".action-widget .monaco-list-row.focused", "Create");
  await editor.screenshot("quick-fix");
  await editor.press("Enter");
  await editor.seeTab("slipway.md");
  await editor.see(FOCUSED_LINE, /#\sslipway/);
  await editor.type("Steep.");
  await editor.seeSaved("notes/slipway.md", "# slipway\nSteep.");
});

step("a schema file has completion and diagnostics", async () => {
  await editor.open("schemas/harbour.yaml");
  await editor.type("relationship_m");
  await editor.press("Control+Space");
  await editor.see(SUGGESTION, "relationship_mode");
  await editor.press("Enter", "Control+Space");
  await editor.see(SUGGESTION, "strict");
  await editor.type("loose");
  await editor.see(".squiggly-error");
  await editor.screenshot("schema-file");
  await editor.press("Escape");
  await editor.command("File: Revert File");
});

step("the MCP server is offered to the editor's agent, and starts", async () => {
  await editor.command("MCP: List Servers");
  await editor.pick("wikic (harbour)");
  await editor.pick("Start Server");
  await editor.see(".panel .view-line", /Discovered\s\d+\stools/);
  await editor.screenshot("mcp");
});
