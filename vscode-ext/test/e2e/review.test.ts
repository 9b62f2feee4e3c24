// An agent's work arrives while the editor is open, and the writer decides on it there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import { test } from "node:test";
import { Editor } from "./editor";

const wikic = path.resolve(__dirname, "../../bin/wikic");
const ROW = ".sidebar .monaco-list-row";
const LENS = ".codelens-decoration a";

test("unconfirmed work has a lens, and waits in the inbox view", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start();
  const call = (tool: string, input: object) =>
    JSON.parse(
      String(execFileSync(wikic, ["-C", editor.folder, "call", tool, JSON.stringify(input)])),
    ) as { id: string; _hash: string };
  const edit = (name: string, text: string) => {
    const { id, _hash } = call("entity", { id: name });
    call("update", { id, expected_hash: _hash, sections: { Checks: text } });
  };

  await editor.step("revert from the lens", async () => {
    await editor.see(".statusbar-item", /wikic: \d+ entities/);
    await editor.open("notes/winter.md");
    const before = editor.read("notes/winter.md");
    edit("winter", "Drain the hoses.");
    edit("arrivals", "Count the fenders.");
    await editor.see(".view-line", /Drain\sthe\shoses/);
    await editor.see(LENS, /Unconfirmed\schange/);
    await editor.command("wikic: Focus on Inbox View");
    await editor.see(ROW, "Update notes/arrivals.md");
    await editor.screenshot("review");
    await editor.clickLens("Revert");
    await editor.seeNo(`${ROW}:has-text("Update notes/winter.md")`);
    assert.equal(editor.read("notes/winter.md"), before);
  });
  await editor.step("confirm from the inbox", async () => {
    await editor.click(ROW, "Update notes/arrivals.md");
    await editor.see(".view-line", /\+Count\sthe\sfenders/);
    await editor.screenshot("review-diff");
    await (await editor.see(ROW, "Update notes/arrivals.md")).hover();
    await editor.click(`${ROW} [aria-label="Confirm"]`);
    await editor.see(".sidebar", "Nothing waits for you.");
    assert.match(editor.read("notes/arrivals.md"), /fenders/);
  });
});
