// A person reviews an agent's work in a real browser. Later tests see what earlier ones left.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

interface Answer {
  id: string;
  _hash: string;
  approval_url: string;
}

const wikic = process.env.WIKIC ?? "wikic";
const folder = fs.mkdtempSync(path.join(tmpdir(), "wikic-pages-"));
const SAFETY = "# Safety\n\n## Berths\nTwo people tie up every vessel over twelve metres.\n";
const servers: ChildProcess[] = [];
/** Errors in the console, and requests to anywhere else. */
const complaints: string[] = [];
let browser: Browser;
let page: Page;
let origin: string;
let depot: Answer;
let edit: Answer;

before(async () => {
  const config = `mems.harbour.schemas = ["org@1.0.0"]
review.policy = [{ scope = "harbour/rules", mode = "hold" }]\n`;
  fs.writeFileSync(path.join(folder, "wikic.toml"), config);
  fs.writeFileSync(path.join(folder, "safety.md"), SAFETY);
  origin = (await start("serve", "--port", "0")).replace("listening on ", "");

  const place = (title: string, parent: Answer | null, entity_type = "department") =>
    call("create", { entity_type, title, parent: parent?.id ?? null, reason: "From the chart." });
  const top = place("Harbour Trust", null, "organisation");
  const operations = place("Operations", top);
  const engineering = place("Engineering", top);
  const workshop = place("Workshop", operations);
  const listed = JSON.parse(run("review", "list", "--json")) as {
    changes: { change_id: string }[];
  };
  run("review", "confirm", ...listed.changes.map((change) => change.change_id));

  call("move", { id: workshop.id, parent: engineering.id, reason: "It changed hands in May." });
  depot = place("North Depot", operations, "object");
  const link = { from: workshop.id, type: "CONCERNS", to: depot.id, confidence: 0.7 };
  call("relate", { ...link, reason: "The workshop's orders all name the depot." });
  const content = "No vessel enters after sunset without a pilot.";
  call("create", { title: "Night entry", scope: "harbour/rules", content });
  edit = call("update", {
    id: "harbour--safety",
    expected_hash: call("entity", { id: "safety" })._hash,
    patch_sections: { berths: { old: "twelve", new: "fifteen" } },
    reason: "The new by-law says fifteen.",
  });

  browser = await chromium.launch({
    executablePath: process.env.WIKIC_CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  page = await newPage({ viewport: { width: 1100, height: 900 } });
});

after(async () => {
  await browser.close();
  await Promise.all(servers.filter((server) => server.kill()).map((it) => once(it, "exit")));
  fs.rmSync(folder, { recursive: true, force: true });
});

void test("an approval_url leads through the login to its change", async () => {
  await page.goto(depot.approval_url);
  await screenshot(page, "login");
  await page.getByLabel("token").fill(run("token", "create", "local").trim());
  await page.keyboard.press("Enter");
  await page.getByText("Harbour Trust › Operations › North Depot").waitFor();
  assert.equal(page.url(), depot.approval_url);
  await screenshot(page, "change");
});

void test("the inbox keeps its kinds apart, in light and dark and on a phone", async () => {
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.waitForURL("**/review");
  const headings = await page.locator("h2").allTextContents();
  assert.deepEqual(headings, ["Held 1", "Structure 2", "Proposed links 1", "Edits 1"]);
  await screenshot(page, "inbox");

  const phone = await newPage({
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
    storageState: await page.context().storageState(),
  });
  for (const route of ["/tree", "/history", "/entities/workshop", ""]) {
    await phone.goto(`${origin}/review${route}`);
    assert.equal(await phone.evaluate("document.documentElement.scrollWidth"), 360, route);
  }
  await screenshot(phone, "inbox-phone");
});

void test("one change is confirmed and another reverted, and the files show it", async () => {
  await page.goto(depot.approval_url);
  await press("Confirm");
  assert.match(read("north-depot.md"), /^verified: \[\{ by: human:local, at: /m);
  await page.goto(edit.approval_url);
  assert.match(read("safety.md"), /fifteen/);
  await press("Revert");
  assert.equal(read("safety.md"), SAFETY);
});

void test("a held change is edited and confirmed", async () => {
  await page.goto(`${origin}/review`);
  await page.getByRole("link", { name: "Create rules/night-entry.md" }).click();
  await page.getByText("Edit, then confirm").click();
  const text = page.getByLabel("The text of the file");
  await text.fill((await text.inputValue()).replace("sunset", "dusk"));
  await press("Save and confirm");
  assert.match(read("rules/night-entry.md"), /^---\n[^\r]*after dusk without a pilot\.\n$/);
});

void test("the tree leads to an entity", async () => {
  await page.getByRole("link", { name: "Tree" }).click();
  await page.waitForURL("**/tree");
  await screenshot(page, "tree");
  await page.getByRole("link", { name: "Workshop" }).click();
  await page.getByText("Harbour Trust › Engineering ›").waitFor();
  await screenshot(page, "entity");
});

void test("the rest is confirmed in bulk, by keyboard", async () => {
  await page.goto(`${origin}/review`);
  for (const key of "jxjx") await page.keyboard.press(key);
  await page.getByText("2 selected").waitFor();
  await page.locator("#bulk").getByRole("button", { name: "Confirm" }).press("Enter");
  await page.getByText("Nothing waits for you.").waitFor();
  assert.match(read("workshop.md"), /\*\*CONCERNS\*\*: \[\[north-depot\]\]\n/);
});

void test("the history reverts, and shows three versions where it cannot", async () => {
  await page.goto(`${origin}/review/history`);
  await screenshot(page, "history");
  const revert = (summary: string) =>
    page.locator("article", { has: page.getByRole("link", { name: summary, exact: true }) });
  await revert("Create workshop.md").getByRole("button", { name: "Revert" }).click();
  await page.getByRole("heading", { name: "After the change" }).waitFor();
  await screenshot(page, "collision");
  await page.goBack();
  await revert("Create north-depot.md").getByRole("button", { name: "Revert" }).click();
  await page.getByText(/Warning: workshop\.md:\d+: .*north-depot/).waitFor();
  assert.ok(!fs.existsSync(path.join(folder, "north-depot.md")));
});

void test("`review --web` gives a link that logs in once", async () => {
  const link = await start("review", "--web", "--port", "0");
  for (const heading of [/^Inbox/, /^Log in/]) {
    const visitor = await newPage({});
    await visitor.goto(link);
    await visitor.getByRole("heading", { name: heading }).waitFor();
  }
  assert.deepEqual(complaints, []);
});

function run(...args: string[]): string {
  return execFileSync(wikic, args, { cwd: folder, encoding: "utf8" });
}

function call(tool: string, input: object): Answer {
  const terms = tool === "entity" ? {} : { session: "org-chart" };
  return JSON.parse(run("call", tool, JSON.stringify({ ...input, ...terms }))) as Answer;
}

/** Starts a server, and gives its first line. */
async function start(...args: string[]): Promise<string> {
  const server = spawn(wikic, args, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  servers.push(server);
  for await (const line of createInterface(server.stdout)) return line;
  throw new Error("the server ended");
}

async function newPage(options: BrowserContextOptions): Promise<Page> {
  const context = await browser.newContext(options);
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => (complaints.push(route.request().url()), route.abort()),
  );
  context.on("weberror", (error) => complaints.push(String(error.error())));
  context.on("console", (message) => {
    const isFault = ["error", "warning"].includes(message.type());
    if (isFault && !/status of 40[19]/.test(message.text())) complaints.push(message.text());
  });
  return context.newPage();
}

async function press(name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
  await page.getByRole("status").waitFor();
}

function read(name: string): string {
  return fs.readFileSync(path.join(folder, name), "utf8");
}

async function screenshot(of: Page, name: string): Promise<void> {
  const file = path.join(import.meta.dirname, "screenshots", `${name}.png`);
  await of.screenshot({ path: file, fullPage: true });
}
