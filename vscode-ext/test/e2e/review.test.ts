// An agent's work arrives while the editor is open, and the writer decides on it there.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "./editor";

const ROW = ".sidebar .monaco-list-row";
const LENS = ".codelens-decoration a";

test("unconfirmed work has a lens, and waits in the inbox view", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start();
  const edit = (name: string, text: string) => editor.writeSection(name, "Checks", text);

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
  await editor.step(
    "an agent's edits are merged into unsaved text, and decided there",
    async () => {
      await editor.command("View: Close All Editors");
      await editor.open("notes/winter.md");
      await editor.type("Mine");
      await editor.see(".tab.dirty", "winter.md");
      editor.writeSection("winter", "Hoses", "Drain the hoses.\n\n\t$1\\}");
      editor.writeSection("winter", "Ropes", "Dry the ropes.");
      await editor.see(".view-line", /Dry\sthe\sropes/);
      await editor.type(" goes on.");
      await editor.see(".view-line", /^Mine\sgoes\son\.$/);
      for (const words of ["Drain the hoses.", "Dry the ropes."]) {
        await editor.see(ROW, words);
        const pattern = new RegExp(words.replaceAll(" ", "\\s"));
        await editor.until(`the lens of "${words}" is just above it`, async () => {
          const lens = await (await editor.see(LENS, pattern)).boundingBox();
          const line = await (await editor.see(".view-line", pattern)).boundingBox();
          return !!lens && !!line && line.y > lens.y && line.y - lens.y < 2 * line.height;
        });
      }
      await editor.screenshot("review-merged");
      await editor.clickLens("Revert", /ropes/);
      await editor.seeNo('.view-line:has-text("ropes")');
      await editor.clickLens("Confirm", /hoses/);
      await editor.see(".sidebar", "Nothing waits for you.");
      await editor.click(".view-line", /^Mine/);
      await editor.press("Control+s");
      await editor.seeOnDisk("notes/winter.md", "Mine goes on.");
      assert.match(
        editor.read("notes/winter.md"),
        /Mine goes on\.\n+## Hoses\n+Drain the hoses\.\n\n\t\$1\\\}\n?$/,
      );
    },
  );
  await editor.step("an edit that collides with unsaved text cannot be confirmed", async () => {
    await editor.open("notes/winter.md", "Drain the hoses");
    await editor.type(" twice");
    await editor.see(".tab.dirty", "winter.md");
    editor.writeSection("winter", "Hoses", "Sell the hoses.");
    await editor.see(".notification-toast", "in lines that have unsaved text");
    await (await editor.see(ROW, "Update notes/winter.md")).hover();
    await editor.click(`${ROW} [aria-label="Confirm"]`);
    await editor.see(".notification-toast", "nothing was confirmed");
    await editor.click(".view-line", /twice/);
    await editor.press("Control+s");
    await editor.see(".notification-toast", "The content of the file is newer");
    assert.match(editor.read("notes/winter.md"), /Sell the hoses/);
    await editor.click(".notification-toast .monaco-button", "Overwrite");
    await editor.seeOnDisk("notes/winter.md", "twice");
    await editor.see(LENS, /Lost\schange/);
    assert.equal(await editor.page.locator(LENS).getByText("Confirm", { exact: true }).count(), 0);
    await editor.clickLens("Dismiss");
    await editor.see(".sidebar", "Nothing waits for you.");
  });
});
