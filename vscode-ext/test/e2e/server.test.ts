// What a writer sees when the server is missing, crashes, or is chosen by a stranger's folder.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { Editor } from "./editor";

const wikic = path.resolve(__dirname, "../../bin/wikic");
const settings = {
  ".vscode/settings.json": JSON.stringify({ "wikic.server.path": "tools/wikic" }),
};
/**
 * Stands in for the server. It leaves its process id, and waits while there is a file `hold`.
 * Both lie beside the workspace, since a new file within it closes the explorer's rename box.
 */
const wrapper = `#!/bin/sh
echo $$ > "$(dirname "$0")/../../pid"
while [ "$1" = lsp ] && [ -e "$(dirname "$0")/../../hold" ]; do sleep 0.1; done
exec "${wikic}" "$@"
`;

test("a missing server is explained, and a crashed one is restarted", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start({ files: { ...settings, "early.md": "" } });
  await editor.step("missing server", async () => {
    await editor.see(".notification-toast", "tools/wikic was not found");
    await editor.see(".statusbar-item", "wikic stopped");
    await editor.screenshot("missing-server");
    await editor.renameInExplorer("early.md", "late.md");
    await editor.see(".notification-toast", "no link was updated: the server is not running");
    editor.write("tools/wikic", wrapper);
    await editor.click(".notification-toast .monaco-button", "Restart");
    await editor.see(".statusbar-item", /wikic: \d+ entities/);
  });
  await editor.step("crashed server", async () => {
    process.kill(Number(editor.read("../pid")), "SIGKILL");
    await editor.see(".notification-toast", "crashed and was restarted");
    editor.write("new.md", "[[nowhere]]\n");
    await editor.see(".statusbar-item", /wikic: \d+ entities, 1 error/);
  });
  await editor.step("a move while the server starts", async () => {
    editor.write("new.md", "[[late]]\n");
    await editor.seeInExplorer("tools", "new.md");
    editor.write("../hold", "");
    await editor.command("wikic: Restart Server");
    await editor.seeNo('.statusbar-item:has-text("entities")');
    await editor.renameInExplorer("late.md", "later.md");
    await editor.see(".notification-toast", "participants");
    fs.rmSync(path.join(editor.folder, "../hold"));
    await editor.click(".monaco-dialog-box .monaco-button", "OK");
    await editor.seeSaved("new.md", "[[later]]");
  });
});

test("an untrusted folder gets the bundled server, whatever its settings say", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start({ trusted: false, files: { ...settings, "tools/wikic": wrapper } });
  await editor.step("untrusted folder", async () => {
    await editor.see(".statusbar-item", "Restricted Mode");
    await editor.see(".statusbar-item", /wikic: \d+ entities/);
    assert.ok(!editor.has("../pid"));
  });
});
