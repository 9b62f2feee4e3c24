import assert from "node:assert/strict";
import { homedir } from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { chooseExecutable, readVersion } from "../src/server/executable";

const folder = path.resolve("notes");
const choose = (setting: string, trusted = true) =>
  chooseExecutable({ setting, trusted, extensionFolder: folder, workspaceFolder: folder });

test("the setting may be a name, or a path from the folder or from home", () => {
  assert.equal(choose(" wikic-next "), "wikic-next");
  assert.equal(choose("tools/wikic"), path.join(folder, "tools", "wikic"));
  assert.equal(choose("~/bin/wikic"), path.join(homedir(), "bin", "wikic"));
});

test("an untrusted folder cannot choose the program", () => {
  assert.equal(choose("tools/wikic", false), choose(""));
});

test("a wrong program is explained", async () => {
  await assert.rejects(readVersion(path.join(folder, "absent")), /absent was not found/);
  await assert.rejects(readVersion(process.execPath), /is not wikic/);
});
