// A workspace of its own with `wikic serve` on it, and a browser's page that is logged in there.

import { execFileSync, spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

const wikic = process.env.WIKIC ?? "wikic";

export interface Answer {
  id: string;
  _hash: string;
  change_id: string;
  approval_url: string;
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.WIKIC_CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update"],
  });
}

export async function screenshot(of: Page, name: string): Promise<void> {
  const file = path.join(import.meta.dirname, "screenshots", `${name}.png`);
  await of.screenshot({ path: file, fullPage: true });
}

export class Site {
  readonly folder = fs.mkdtempSync(path.join(tmpdir(), "wikic-pages-"));
  /** Errors in the console, and requests to anywhere else. */
  readonly complaints: string[] = [];
  origin = "";
  private readonly servers: ChildProcess[] = [];

  constructor(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  async serve(): Promise<void> {
    this.origin = (await this.start("serve", "--port", "0")).replace("listening on ", "");
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.filter((it) => it.kill()).map((it) => once(it, "exit")));
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  /** Starts a server, and gives its first line. */
  async start(...args: string[]): Promise<string> {
    const server = spawn(wikic, args, { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"] });
    this.servers.push(server);
    for await (const line of createInterface(server.stdout)) return line;
    throw new Error("the server ended");
  }

  run(...args: string[]): string {
    return execFileSync(wikic, args, { cwd: this.folder, encoding: "utf8" });
  }

  call(tool: string, input: object, ...flags: string[]): Answer {
    return JSON.parse(this.run("call", tool, JSON.stringify(input), ...flags)) as Answer;
  }

  read(name: string): string {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.folder, name));
  }

  write(name: string, text: string): void {
    fs.mkdirSync(path.dirname(path.join(this.folder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.folder, name), text);
  }

  async newPage(browser: Browser, options: BrowserContextOptions = {}): Promise<Page> {
    const context = await browser.newContext(options);
    await context.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => (this.complaints.push(route.request().url()), route.abort()),
    );
    context.on("weberror", (error) => this.complaints.push(String(error.error())));
    context.on("console", (message) => {
      const isFault = ["error", "warning"].includes(message.type());
      if (isFault && !/status of 4\d\d/.test(message.text())) this.complaints.push(message.text());
    });
    return context.newPage();
  }

  /** On the login page. */
  async logIn(page: Page, person = "local"): Promise<void> {
    await page.getByLabel("token").fill(this.run("token", "create", person).trim());
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Log out" }).waitFor();
  }
}
