// A person with narrow grants reads a workspace in a real browser.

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
import type { Browser, Page } from "playwright-core";

const wikic = process.env.WIKIC ?? "wikic";
const folder = fs.mkdtempSync(path.join(tmpdir(), "wikic-reading-"));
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
  "open/rules.md": "# Rules\n\n## Mooring\nTwo lines each.\n\n![[quay]]\n\n## Speed\nFour knots.\n",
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

/** Errors of scripts, and requests to anywhere else. */
const complaints: string[] = [];
let server: ChildProcess;
let browser: Browser;
let page: Page;
let origin = "";

before(async () => {
  for (const [name, text] of Object.entries(FILES)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  const token = run("token", "create", "ana").trim();
  server = spawn(wikic, ["serve", "--port", "0"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  if (!server.stdout) throw new Error("the server has no output");
  const [line] = (await once(createInterface(server.stdout), "line")) as [string];
  origin = line.replace("listening on ", "");

  browser = await chromium.launch({
    executablePath: process.env.WIKIC_CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  page.setDefaultTimeout(20_000);
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => (complaints.push(route.request().url()), route.abort()),
  );
  page.on("pageerror", (error) => complaints.push(error.message));
  await visit("/review/notes");
  await page.getByLabel("token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Notes" }).waitFor();
});

after(async () => {
  await browser.close();
  if (server.kill()) await once(server, "exit");
  fs.rmSync(folder, { recursive: true, force: true });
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
  await follow("Rules");
  await page.getByRole("heading", { name: "Mooring" }).first().waitFor();
});

void test("a note has its links, picture, embed and view", async () => {
  await visit("/review/entities/quay");
  assert.deepEqual(await texts(".wikic-view td a"), ["b58", "b59", "b60"]);
  assert.match((await texts(".wikic-embed"))[0] ?? "", /Two lines each.*embeds itself/s);
  assert.deepEqual(await page.evaluate("[...document.images].map((it) => it.naturalWidth)"), [9]);
  await page.getByText("Tides", { exact: true }).click();
  await page.screenshot({ path: screenshot("note"), fullPage: true });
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
  assert.deepEqual(complaints, []);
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
    const response = await page.request.get(`${origin}/review/files/${file}`);
    assert.equal(response.status(), 404);
    answers.add(await response.text());
  }
  assert.equal(answers.size, 1);
  assert.equal((await fetch(`${origin}/review/files/open/dot.svg`)).status, 401);
});

void test("backlinks and a note's history have pages", async () => {
  await visit("/review/entities/quay");
  await page.locator("#backlinks").getByRole("link", { name: "Next" }).click();
  await page.getByText("Page 2 of 2").waitFor();
  assert.equal((await texts("#backlinks li")).length, 11);

  const headers = { authorization: `Bearer ${run("token", "create", "ana").trim()}` };
  const call = async (tool: string, data: object) => {
    const response = await fetch(`${origin}/api/${tool}`, {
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
  const imported = run("import", "in/mail.eml", "--scope", "port/open", "--as", "ana");
  const source = fs.readdirSync(path.join(folder, "open")).find((it) => it.startsWith("draught"));
  assert.ok(source, imported);
  const fields = `type: rule\nquote: ${QUOTE}\nsource: "[[${source}]]"`;
  fs.writeFileSync(
    path.join(folder, "open/report.md"),
    `---\n${fields}\n---\n## Statement\nReport it.\n`,
  );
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
  await page.screenshot({ path: screenshot("note-phone") });
});

function run(...args: string[]): string {
  return execFileSync(wikic, args, { cwd: folder, encoding: "utf8" });
}

function visit(route: string) {
  return page.goto(origin + route);
}

async function follow(name: string): Promise<void> {
  const from = page.url();
  await page.getByRole("link", { name, exact: true }).first().click();
  await page.waitForURL((url) => url.href !== from);
}

function texts(selector: string): Promise<string[]> {
  return page.locator(selector).allInnerTexts();
}

function screenshot(name: string): string {
  return path.join(import.meta.dirname, "screenshots", `${name}.png`);
}
