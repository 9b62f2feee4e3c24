// A person reviews an agent's work in a real browser. Later tests see what earlier ones left.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";

import { Site, launchBrowser, screenshot } from "./site.js";
import type { Answer } from "./site.js";

const SAFETY = "# Safety\n\n## Berths\nTwo people tie up every vessel over twelve metres.\n";
const site = new Site({
  "wikic.toml": `mems.harbour.schemas = ["org@1.0.0"]
review.policy = [{ scope = "harbour/rules", mode = "hold" }]\n`,
  "safety.md": SAFETY,
});
let browser: Browser;
let page: Page;
let depot: Answer;
let edit: Answer;

before(async () => {
  await site.serve();
  const place = (title: string, parent: Answer | null, entity_type = "department") =>
    call("create", { entity_type, title, parent: parent?.id ?? null, reason: "From the chart." });
  const top = place("Harbour Trust", null, "organisation");
  const operations = place("Operations", top);
  const engineering = place("Engineering", top);
  const workshop = place("Workshop", operations);
  const listed = JSON.parse(site.run("review", "list", "--json")) as {
    changes: { change_id: string }[];
  };
  site.run("review", "confirm", ...listed.changes.map((change) => change.change_id));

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

  browser = await launchBrowser();
  page = await site.newPage(browser, { viewport: { width: 1100, height: 900 } });
});

after(async () => {
  await browser.close();
  await site.close();
});

void test("an approval_url leads through the login to its change", async () => {
  await page.goto(depot.approval_url);
  await screenshot(page, "login");
  await site.logIn(page);
  await page.getByText("Harbour Trust › Operations › North Depot").waitFor();
  assert.equal(page.url(), depot.approval_url);
  await screenshot(page, "change");
});

void test("the inbox sums up a session, in light and dark and on a phone", async () => {
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.waitForURL("**/review");
  const headings = await page.locator("h2").allTextContents();
  assert.deepEqual(headings, ["Session org-chart"]);
  await page.getByText("5 changes in 4 notes").waitFor();
  assert.equal(await page.locator(".sample", { hasText: "generated:" }).count(), 0);
  await screenshot(page, "inbox");

  const phone = await site.newPage(browser, {
    viewport: { width: 360, height: 740 },
    colorScheme: "dark",
    storageState: await page.context().storageState(),
  });
  for (const route of ["/tree", "/history", "/entities/workshop", ""]) {
    await phone.goto(`${site.origin}/review${route}`);
    assert.equal(await phone.evaluate("document.documentElement.scrollWidth"), 360, route);
  }
  await screenshot(phone, "inbox-phone");
});

void test("one change is confirmed and another reverted, and the files show it", async () => {
  await page.goto(depot.approval_url);
  await press("Confirm");
  assert.match(site.read("north-depot.md"), /^verified: \[\{ by: human:local, at: /m);
  await page.goto(edit.approval_url);
  assert.match(site.read("safety.md"), /fifteen/);
  await press("Revert");
  assert.equal(site.read("safety.md"), SAFETY);
});

void test("a held change is edited and confirmed", async () => {
  await page.goto(`${site.origin}/review`);
  await page.getByRole("link", { name: "Create rules/night-entry.md" }).click();
  await page.getByText("Edit, then confirm").click();
  const text = page.getByLabel("The text of the file");
  await text.fill((await text.inputValue()).replace("sunset", "dusk"));
  await press("Save and confirm");
  assert.match(site.read("rules/night-entry.md"), /^---\n[^\r]*after dusk without a pilot\.\n$/);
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
  await page.goto(`${site.origin}/review`);
  for (const key of "jx") await page.keyboard.press(key);
  await page.getByText("2 selected").waitFor();
  await page.locator("#bulk").getByRole("button", { name: "Confirm" }).press("Enter");
  await page.getByText("Nothing waits for you.").waitFor();
  assert.match(site.read("workshop.md"), /\*\*CONCERNS\*\*: \[\[north-depot\]\]\n/);
});

void test("the history reverts, and shows three versions where it cannot", async () => {
  await page.goto(`${site.origin}/review/history`);
  await screenshot(page, "history");
  const revert = (summary: string) =>
    page.locator("article", { has: page.getByRole("link", { name: summary, exact: true }) });
  await revert("Create workshop.md").getByRole("button", { name: "Revert" }).click();
  await page.getByRole("heading", { name: "After the change" }).waitFor();
  await screenshot(page, "collision");
  await page.goBack();
  await revert("Create north-depot.md").getByRole("button", { name: "Revert" }).click();
  await page.getByText(/Warning: workshop\.md:\d+: .*north-depot/).waitFor();
  assert.ok(!site.has("north-depot.md"));
});

void test("`review --web` gives a link that logs in once", async () => {
  const link = await site.start("review", "--web", "--port", "0");
  for (const heading of [/^Inbox/, /^Log in/]) {
    const visitor = await site.newPage(browser);
    await visitor.goto(link);
    await visitor.getByRole("heading", { name: heading }).waitFor();
  }
  assert.deepEqual(site.complaints, []);
});

function call(tool: string, input: object): Answer {
  return site.call(tool, tool === "entity" ? input : { ...input, session: "org-chart" });
}

async function press(name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
  await page.getByRole("status").waitFor();
}
