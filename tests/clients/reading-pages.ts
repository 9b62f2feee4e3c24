// A person with narrow grants reads a workspace in a real browser.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { launchBrowser, screenshot, Site } from "./site.js";

const SECRET = "quokka";
const QUOTE = "Every vessel reports its draught before entering.";
const DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/>';
const boat = (length: number) =>
  `---\ntype: boat\nberth: "[[quay]]"\nlength: ${String(length)}\n---\n`;

const FILES: Record<string, string> = {
  "wikic.toml": `mems.port.schemas = ["memory@1.0.0"]
principals.ana = { kind = "person", grants = [{ scope = "port/open", can = ["read", "write", "review"] }] }
`,
  "open/quay.md": `---
tags: [place]
---
# Quay

> [!tip]- Tides
> Ask about [[rules#Speed|the limit]].

![[Boats.base#Here]]
![[rules#Mooring]]

![[dot.svg|30]] ![[chart.svg]] ![[payroll]] ![[nothing]] ![far](https://example.org/a.png)
[run](javascript:alert(1)) <script>document.title = "ran"</script> <img src="https://example.org/b.png">
`,
  "open/rules.md":
    "# Rules\n\n## Mooring\nTwo lines each.\n\n![[quay]]\n\n## Speed\nFour knots by [[quay|the wall]].\n",
  "open/Boats.base": `views:
  - { name: Here, filters: berth == this && length > 57, order: [file.name, length] }
  - { name: Longest, filters: length, order: [file.name], sort: [{ property: length, direction: DESC }] }
`,
  "open/dot.svg": `${DOT}<script>document.title = "ran"</script><image href="https://example.org/c.png"/></svg>`,
  "open/keys.txt": SECRET,
  "closed/chart.svg": `${DOT}<title>${SECRET}</title></svg>`,
  "closed/payroll.md": `${boat(99)}# ${SECRET}\nFour knots.\n`,
  "in/mail.eml": `From: Ines <ines@port.test>\nSubject: Draught\nDate: Wed, 1 Jul 2026 10:00:00 +0000\n\nHello all,\n${QUOTE}\nThanks\n`,
};
for (let length = 1; length <= 60; length++)
  FILES[`open/boats/b${String(length)}.md`] = boat(length);

const site = new Site(FILES);
let browser: Browser;
let page: Page;

before(async () => {
  await site.serve();
  browser = await launchBrowser();
  page = await site.newPage(browser, { viewport: { width: 1100, height: 900 } });
  await visit("/review/notes");
  await site.logIn(page, "ana");
});

after(async () => {
  await browser.close();
  await site.close();
});

void test("the list narrows by folder and type, and has pages", async () => {
  assert.deepEqual(await texts('[aria-label="Folders"] a'), ["open 63"]);
  await follow("open 63");
  await follow("boat 60");
  await follow("Next");
  assert.equal((await texts(".listing li")).length, 10);
  await follow("boats 60");
  assert.equal(await page.locator("h1").innerText(), "boats 60");
});

void test("a search finds words, and only in what may be read", async () => {
  await page.getByLabel("Search notes").fill("knot");
  await page.keyboard.press("Enter");
  await page.getByText("1 note, the best first").waitFor();
  assert.deepEqual(await texts(".snippet mark"), ["knots"]);
  assert.match((await texts(".snippet"))[0] ?? "", /knots by the wall/);
  await follow("Rules");
  await page.getByRole("heading", { name: "Mooring" }).first().waitFor();
});

void test("a note has its links, picture, embed and view", async () => {
  await visit("/review/entities/quay");
  assert.deepEqual(await texts(".wikic-view td a"), ["b58", "b59", "b60"]);
  assert.match((await texts(".wikic-embed"))[0] ?? "", /Two lines each.*embeds itself/s);
  assert.deepEqual(await page.evaluate("[...document.images].map((it) => it.naturalWidth)"), [9]);
  await page.getByText("Tides", { exact: true }).click();
  await screenshot(page, "note");
  await follow("the limit");
  assert.deepEqual(await texts(":target"), ["Speed"]);
  await page.goBack();
  await follow("Boats › Here");
  assert.deepEqual(await texts("td a"), ["b58", "b59", "b60"]);
  await follow("Longest");
  assert.equal((await texts("td a"))[0], "b60");
  await visit("/review/entities/quay");
  await follow("#place");
  assert.deepEqual(await texts(".listing a"), ["Quay"]);
});

void test("nothing in a note or a picture runs or is fetched", async () => {
  for (const route of ["/review/entities/quay", "/review/files/open/dot.svg"]) {
    assert.equal((await visit(route))?.status(), 200);
    assert.notEqual(await page.title(), "ran");
    assert.equal(await page.locator('[href^="javascript:"]').count(), 0);
  }
  // The browser reports what it kept the picture from doing.
  const others = site.complaints.filter((it) => !/sandboxed|Content Security Policy/.test(it));
  assert.deepEqual(others, []);
});

void test("what is hidden looks like what is missing", async () => {
  await visit("/review/entities/quay");
  assert.deepEqual(await texts("span.wikic-unresolved"), ["chart.svg", "payroll", "nothing"]);
  assert.ok(!(await page.content()).includes(SECRET));
  const answers = new Set<string>();
  for (const file of [
    "closed/chart.svg",
    "closed/none.svg",
    "open/keys.txt",
    "open/..%2Fclosed/chart.svg",
  ]) {
    const response = await page.request.get(`${site.origin}/review/files/${file}`);
    assert.equal(response.status(), 404);
    answers.add(await response.text());
  }
  assert.equal(answers.size, 1);
  assert.equal((await fetch(`${site.origin}/review/files/open/dot.svg`)).status, 401);
});

void test("backlinks and a note's history have pages", async () => {
  await visit("/review/entities/quay");
  await page.locator("#backlinks").getByRole("link", { name: "Next" }).click();
  await page.getByText("Page 2 of 2").waitFor();
  assert.equal((await texts("#backlinks li")).length, 11);

  const headers = { authorization: `Bearer ${site.run("token", "create", "ana").trim()}` };
  const call = async (tool: string, data: object) => {
    const response = await fetch(`${site.origin}/api/${tool}`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(data),
    });
    assert.equal(response.status, 200, await response.clone().text());
    return (await response.json()) as { id: string; _hash: string };
  };
  let log = await call("create", { title: "Log", scope: "port/open", content: "Days." });
  for (let day = 1; day <= 21; day++) {
    log = await call("update", { id: log.id, expected_hash: log._hash, metadata: { day } });
  }
  await visit("/review/entities/log");
  await follow("Next");
  await page.getByRole("link", { name: "Create open/log.md" }).waitFor();
});

void test("a quote is shown within its source, with the sender and date", async () => {
  const imported = site.run("import", "in/mail.eml", "--scope", "port/open", "--as", "ana");
  const source = fs
    .readdirSync(path.join(site.folder, "open"))
    .find((it) => it.startsWith("draught"));
  assert.ok(source, imported);
  const fields = `type: rule\nquote: ${QUOTE}\nsource: "[[${source}]]"`;
  site.write("open/report.md", `---\n${fields}\n---\n## Statement\nReport it.\n`);
  while ((await visit("/review/entities/report"))?.status() !== 200) await page.waitForTimeout(200);
  assert.match(
    (await texts(".evidence figcaption"))[0] ?? "",
    /Draught · Ines <ines@port\.test> · .*2026/,
  );
  assert.deepEqual(await texts(".evidence blockquote"), [`Hello all,\n${QUOTE}\nThanks`]);
  assert.deepEqual(await texts(".evidence mark"), [QUOTE]);
});

void test("a wrong address gets a page", async () => {
  for (const route of [
    "/review/nowhere",
    "/reveiw",
    "/review/entities/quai",
    "/review/changes/1",
  ]) {
    assert.equal((await visit(route))?.status(), 404);
    assert.equal(await page.locator("h1").innerText(), "Not found", route);
  }
});

void test("the pages fit a phone", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.emulateMedia({ colorScheme: "dark" });
  for (const route of ["notes", "search?q=knots", "bases/open/Boats.base", "entities/quay"]) {
    await visit(`/review/${route}`);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, route);
  }
  await screenshot(page, "note-phone");
});

function visit(route: string) {
  return page.goto(site.origin + route);
}

async function follow(name: string): Promise<void> {
  const from = page.url();
  await page.getByRole("link", { name, exact: true }).first().click();
  await page.waitForURL((url) => url.href !== from);
}

function texts(selector: string): Promise<string[]> {
  return page.locator(selector).allInnerTexts();
}
