// What a writer sees when the server is missing, crashes, or is chosen by a stranger's folder.

import assert from "node:assert/strict";
import * as path from "node:path";
import { test } from "node:test";
import { Editor } from "./editor";

const wikic = path.resolve(__dirname, "../../bin/wikic");
const settings = {
  ".vscode/settings.json": JSON.stringify({ "wikic.server.path": "tools/wikic" }),
};
/** Stands in for the server, and leaves its process id where the test can read it. */
const wrapper = `#!/bin/sh\necho $$ > "$(dirname "$0")/pid"\nexec "${wikic}" "$@"\n`;

test("a missing server is explained, and a crashed one is restarted", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start({ files: settings });
  await editor.step("missing server", async () => {
    await editor.see(".notification-toast", "tools/wikic was not found");
    await editor.see(".statusbar-item", "wikic stopped");
    await editor.screenshot("missing-server");
    editor.write("tools/wikic", wrapper);
    await editor.click(".notification-toast .monaco-button", "Restart");
    await editor.see(".statusbar-item", /wikic: \d+ entities/);
  });
  await editor.step("crashed server", async () => {
    process.kill(Number(editor.read("tools/pid")), "SIGKILL");
    await editor.see(".notification-toast", "crashed and was restarted");
    editor.write("new.md", "[[nowhere]]\n");
    await editor.see(".statusbar-item", /wikic: \d+ entities, 1 error/);
  });
});

test("an untrusted folder gets the bundled server, whatever its settings say", async (context) => {
  const editor = new Editor();
  context.after(() => editor.stop());
  await editor.start({ trusted: false, files: { ...settings, "tools/wikic": wrapper } });
  await editor.step("untrusted folder", async () => {
    await editor.see(".statusbar-item", "Restricted Mode");
    await editor.see(".statusbar-item", /wikic: \d+ entities/);
    assert.ok(!editor.has("tools/pid"));
  });
});
