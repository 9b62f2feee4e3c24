// Decisions in a real browser, where people slip: typed text, double clicks, and many changes.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import type { TestContext } from "node:test";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";

import { Site, launchBrowser, screenshot } from "./site.js";
import type { Answer } from "./site.js";

const CONFIG = `mems.port.schemas = ["memory@1.0.0"]
review.policy = [{ scope = "port/held", mode = "hold" }]
`;
const QUOTE = "every vessel takes a pilot after sunset";
const FILES = {
  "safety.md": "# Safety\n\n## Berths\nTwo people tie up every vessel over twelve metres.\n",
  "bylaw.md": `---\ntype: source\n---\n# By-law\nFrom May, ${QUOTE}, and tugs wait at the outer buoy.\n`,
};
let browser: Browser;

before(async () => {
  browser = await launchBrowser();
});
after(() => browser.close());

void test("Confirm above an open edit confirms the edit", async (context) => {
  const { site, page } = await open(context);
  await page.goto(hold(site, "Night").approval_url);
  await edit(page, "after sunset", "after dusk");
  await page.getByRole("button", { name: /^Confirm/ }).click();
  await page.getByRole("status").waitFor();
  assert.match(site.read("held/night.md"), /after dusk/);
});

void test("an edit and a reason outlast the end of the login", async (context) => {
  const { site, page } = await open(context);
  await page.goto(hold(site, "Night").approval_url);
  await page.getByLabel("Reason").fill("As agreed on Monday");
  await edit(page, "after sunset", "after dusk");
  site.run("token", "revoke", "local");
  await button(page, "Save and confirm").click();
  await page.getByRole("heading", { name: "Log in" }).waitFor();
  await screenshot(page, "login-ended");
  await site.logIn(page);
  assert.ok(!site.has("held/night.md"));
  assert.match(await page.getByLabel("The text of the file").inputValue(), /after dusk/);
  await press(page, "Save and confirm");
  assert.match(site.read("held/night.md"), /after dusk/);
  await page.getByText(/decided by .*As agreed on Monday/).waitFor();
});

void test("a refused edit comes back in its form, with the reason", async (context) => {
  const { site, page } = await open(context, { javaScriptEnabled: false });
  await page.goto(hold(site, "Night").approval_url);
  await page.getByLabel("Reason").fill("As agreed on Monday");
  await edit(page, "after sunset", "after dusk, see [[saftey]] and [[nowhere]]");
  await button(page, "Save and confirm").click();
  assert.doesNotMatch(await page.getByRole("alert").innerText(), /details/);
  assert.equal(await page.getByLabel("Reason").inputValue(), "As agreed on Monday");
  await screenshot(page, "refused-edit");
  await button(page, "Defer").click();
  await page.getByText("That would lose your edit").waitFor();
  await edit(page, "[[saftey]] and [[nowhere]]", "[[safety]]");
  await press(page, "Confirm");
  assert.match(site.read("held/night.md"), /after dusk, see \[\[safety\]\]/);
});

for (const javaScriptEnabled of [true, false]) {
  const name = `a double click confirms one change, ${javaScriptEnabled ? "with" : "without"} scripts`;
  void test(name, async (context) => {
    const { site, page } = await open(context, { javaScriptEnabled });
    const names = ["a", "b", "c", "d"];
    for (const name of names) hold(site, name);
    const confirmed = () => names.filter((name) => site.has(`held/${name}.md`)).length;
    await page.reload();
    for (const count of [1, 2]) {
      const confirm = button(page.locator("article").first(), "Confirm");
      await confirm.hover();
      const box = await confirm.boundingBox();
      assert.ok(box);
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      // The second click comes when the next page is there.
      await Promise.all([page.waitForEvent("domcontentloaded"), page.mouse.click(x, y)]);
      await page.mouse.click(x, y);
      await page.waitForTimeout(900);
      assert.equal(confirmed(), count);
    }
  });
}

void test("an edited change shows what was confirmed, and is reverted whole", async (context) => {
  const { site, page } = await open(context);
  await page.goto(patch(site, "twelve", "fifteen").approval_url);
  await edit(page, "fifteen", "twenty");
  await press(page, "Save and confirm");
  assert.deepEqual(await page.locator(".added code:visible").allInnerTexts(), [
    "Two people tie up every vessel over twenty metres.",
  ]);
  await screenshot(page, "edited");
  await press(page, "Revert");
  assert.equal(site.read("safety.md"), FILES["safety.md"]);
});

void test("an edit keeps the type, and its quote is verified", async (context) => {
  const { site, page } = await open(context);
  const { approval_url } = rule(site, "Pilots");
  for (const [old, typed, complaint] of [
    [`quote: ${QUOTE}`, "quote: no vessel ever needs a pilot", /does not occur in the source/],
    ["type: rule\n", "", /takes the type `rule`/],
  ] as const) {
    const tab = await page.context().newPage();
    await tab.goto(approval_url);
    await edit(tab, old, typed);
    await Promise.all([tab.waitForEvent("load"), button(tab, "Save and confirm").click()]);
    assert.ok(!site.has("pilots.md"), typed);
    assert.match(await tab.getByRole("alert").innerText(), complaint);
  }
  await page.goto(approval_url);
  await edit(page, `quote: ${QUOTE}`, "quote: tugs wait at the outer buoy");
  await press(page, "Save and confirm");
  assert.equal(await page.locator(".evidence mark").innerText(), "tugs wait at the outer buoy");
});

void test("a superseded rule says so, on its page and on that of its change", async (context) => {
  const { site, page } = await open(context);
  const old = rule(site, "Pilots");
  site.run("review", "confirm", old.change_id);
  site.run("review", "confirm", rule(site, "Night pilots", { supersedes: [old.id] }).change_id);
  for (const url of [`${site.origin}/review/entities/${old.id}`, old.approval_url]) {
    await page.goto(url);
    const byline = page.locator(".byline").first();
    assert.match(await byline.innerText(), /superseded by .*night.pilots/i);
    assert.equal(await byline.locator(".badge.confirmed").count(), 0);
  }
});

void test("undoing a note's creation from its page ends on a page", async (context) => {
  const { site, page } = await open(context);
  const { id } = site.call("create", { title: "Tides", content: "Twice a day." });
  await page.goto(`${site.origin}/review/entities/${id}`);
  const [landing] = await Promise.all([
    page.waitForResponse((it) => it.request().isNavigationRequest() && it.status() !== 303),
    button(page, "Revert").click(),
  ]);
  assert.deepEqual([landing.status(), site.has("tides.md")], [200, false]);
  await press(page, "Take back");
  assert.ok(site.has("tides.md"));
});

void test("the inbox counts and offers only what the person may decide", async (context) => {
  const principals = `principals.bot = { kind = "agent", grants = [{ scope = "port", can = ["read", "write"] }] }
principals.kim = { kind = "person", grants = [{ scope = "port", can = ["read"] }, { scope = "port/held/quay", can = ["read", "review"] }] }
`;
  const { site, page } = await open(context, {}, principals, "kim");
  for (const scope of ["port/held/quay", "port/held/office"]) {
    site.call("create", { title: "Plan", scope, content: "Paint it." }, "--as", "bot");
  }
  await page.reload();
  assert.equal(await page.locator("h1").innerText(), "Inbox 1");
  assert.equal(await button(page.locator("article"), "Confirm").count(), 1);
  await page.locator("#bulk input.all").check();
  await press(page.locator("#bulk"), "Confirm");
  assert.deepEqual([site.has("held/quay/plan.md"), site.has("held/office/plan.md")], [true, false]);
});

void test("a change that its note has lost cannot be confirmed", async (context) => {
  const { site, page } = await open(context);
  const { approval_url } = patch(site, "twelve", "fifteen");
  site.write("safety.md", `${FILES["safety.md"]}\nMine.\n`);
  do await page.goto(approval_url);
  while ((await page.getByText("Mine.").count()) === 0);
  assert.equal(await button(page, "Confirm").count(), 0);
  await press(page, "Dismiss");
  assert.equal(site.read("safety.md"), `${FILES["safety.md"]}\nMine.\n`);
});

void test("a session is undone, taken back and confirmed, as it was shown", async (context) => {
  const { site, page } = await open(context);
  hold(site, "Plain");
  site.run("review", "defer", hold(site, "Later").change_id);
  rule(site, "Pilots", { sections: { statement: "Pay to DE89 3704 0044 0532 0130 00." } });
  patch(site, "twelve", "fifteen");
  site.call("create", { title: "Tides", content: "Twice a day.", session: "night" });
  site.call("create", { title: "Other", scope: "port/held", content: "Apart.", session: "day" });
  await page.reload();
  const headings = ["Needs a closer look 1", "Session night", "Session day", "Deferred 1"];
  assert.deepEqual(await page.locator("h2").allInnerTexts(), headings);
  assert.equal(await page.locator(".diff:visible").count(), 0);
  await screenshot(page, "sessions");

  hold(site, "Unseen");
  await page.getByRole("link", { name: "Undo session" }).first().click();
  await page.getByText("1 change arrived after").waitFor();
  await screenshot(page, "undo-session");
  hold(site, "Also unseen");
  await press(page, "Undo 5 changes");
  assert.deepEqual([site.read("safety.md"), site.has("tides.md")], [FILES["safety.md"], false]);
  assert.equal(await page.locator("h1").innerText(), "Inbox 3");
  await press(page, "Take back");
  assert.deepEqual(
    [site.read("safety.md").includes("fifteen"), site.has("tides.md")],
    [true, true],
  );

  site.run("review", "defer", "--scope", "port/held", "--session", "night", "--yes");
  hold(site, "Fresh");
  await page.getByLabel("Session", { exact: true }).selectOption("night");
  await Promise.all([page.waitForEvent("load"), button(page, "Filter").click()]);
  await page.getByRole("link", { name: "Confirm session" }).click();
  await press(page, "Confirm 2 changes");
  const applied = ["held/fresh.md", "held/later.md", "held/other.md", "pilots.md"];
  assert.deepEqual(
    applied.map((name) => site.has(name)),
    [true, false, false, false],
  );
  await page.goto(`${site.origin}/review/history?session=night&kind=create`);
  assert.equal(await page.locator("h1").innerText(), "History 2");
});

void test("a decision keeps the place, and a rejection is taken back", async (context) => {
  const { site, page } = await open(context, { viewport: { width: 900, height: 420 } });
  for (let number = 10; number < 24; number++) hold(site, `Note ${String(number)}`);
  await page.goto(`${site.origin}/review?session=night`);
  const row = (number: number) => page.locator("article", { hasText: `note-${String(number)}.md` });
  await row(18).locator("summary").click();
  await row(16).scrollIntoViewIfNeeded();
  const place = await row(16).boundingBox();
  await press(row(16), "Reject");
  await page.waitForLoadState();
  assert.equal(page.url(), `${site.origin}/review?session=night`);
  assert.ok(Math.abs(((await row(17).boundingBox())?.y ?? 0) - (place?.y ?? 0)) < 2);
  assert.ok(await row(18).locator(".diff").isVisible());
  await press(page, "Take back");
  await press(row(16), "Confirm");
  assert.ok(site.has("held/note-16.md"));
});

/** The inbox of a new workspace. */
async function open(
  context: TestContext,
  options: BrowserContextOptions = {},
  moreConfig = "",
  person = "local",
): Promise<{ site: Site; page: Page }> {
  const site = new Site({ ...FILES, "wikic.toml": CONFIG + moreConfig });
  const page = await site.newPage(browser, { viewport: { width: 1100, height: 900 }, ...options });
  page.context().setDefaultTimeout(10_000);
  context.after(async () => {
    await page.context().close();
    await site.close();
    assert.deepEqual(site.complaints, []);
  });
  await site.serve();
  await page.goto(`${site.origin}/review`);
  await site.logIn(page, person);
  return { site, page };
}

function hold(site: Site, title: string): Answer {
  const content = "No vessel enters after sunset.";
  return site.call("create", { title, scope: "port/held", content, session: "night" });
}

function patch(site: Site, old: string, typed: string): Answer {
  return site.call("update", {
    id: "port--safety",
    expected_hash: site.call("entity", { id: "safety" })._hash,
    patch_sections: { berths: { old, new: typed } },
    session: "night",
  });
}

function rule(site: Site, title: string, more: object = {}): Answer {
  return site.call("create", {
    entity_type: "rule",
    title,
    sections: { statement: "Every vessel takes a pilot after sunset." },
    evidence: { source: "port--bylaw", quote: QUOTE },
    session: "night",
    ...more,
  });
}

async function edit(page: Page, old: string, typed: string): Promise<void> {
  const text = page.getByLabel("The text of the file");
  if (!(await text.isVisible())) await page.getByText("Edit, then confirm").click();
  assert.ok((await text.inputValue()).includes(old), old);
  await text.fill((await text.inputValue()).replace(old, typed));
}

function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Takes a decision, and waits for the page that says that it is done. */
async function press(within: Page | Locator, name: string): Promise<void> {
  const target = button(within, name);
  await Promise.all([target.page().waitForEvent("load"), target.click()]);
  assert.match(await target.page().locator("main").innerText(), /Done\./);
}
