// Real VS Code (code-server) with the packaged extension, in a real browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import type { Browser, FrameLocator, Locator, Page } from "playwright-core";

const extension = path.resolve(__dirname, "../..");
const wikic = path.join(extension, "bin/wikic");
const codeServer =
  process.env.WIKIC_CODE_SERVER ?? path.join(homedir(), ".cache/wikic-tests/code-server");
const PATIENCE_MS = Number(process.env.WIKIC_PATIENCE_MS ?? 60_000);
const SOON = { timeout: 3000 };

const EXPLORER = ".explorer-folders-view";
const PICK = ".quick-input-list .monaco-list-row";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.enablePreview": false,
  "workbench.tips.enabled": false,
  "files.autoSave": "off",
  "explorer.confirmDragAndDrop": false,
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "security.workspace.trust.startupPrompt": "never",
};

export class Editor {
  page!: Page;
  private readonly home = fs.mkdtempSync(path.join(tmpdir(), "wikic-editor-"));
  readonly folder = path.join(this.home, "harbour");
  private server: ChildProcess | undefined;
  private failedStep: string | undefined;
  private browser: Browser | undefined;

  /** Opens a copy of test/e2e/workspace or of another folder, with `files` added to it. */
  async start({
    trusted = true,
    files = {},
    copyOf = path.join(__dirname, "workspace"),
  }: { trusted?: boolean; files?: Record<string, string>; copyOf?: string } = {}) {
    fs.cpSync(copyOf, this.folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    this.write("../data/User/settings.json", JSON.stringify(QUIET_SETTINGS));
    const address = await this.startServer(trusted);
    this.browser = await chromium.launch({
      executablePath: findChromium(),
      args: ["background-networking", "component-update", "sync", "quic"].map(
        (it) => `--disable-${it}`,
      ),
    });
    const context = await this.browser.newContext({ viewport: { width: 1400, height: 820 } });
    context.setDefaultTimeout(PATIENCE_MS);
    // Webviews load from made-up hosts, but their service worker answers before a route is asked.
    await context.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    this.page = await context.newPage();
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.folder)}`);
    await this.see(`${EXPLORER} .monaco-list-row`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      // The group holds the extension host and the language server too.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    const logs = path.join(this.home, "data/logs");
    if (this.failedStep)
      fs.cpSync(logs, path.join(extension, "screenshots/logs"), { recursive: true });
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs one step, and keeps a picture of how it ended. */
  async step(name: string, run: () => Promise<void>): Promise<void> {
    if (this.failedStep) throw new Error(`not run, because "${this.failedStep}" failed`);
    try {
      await run();
    } catch (error) {
      this.failedStep = name;
      await this.screenshot(`failed-${name.replace(/\W+/g, "-")}`);
      throw error;
    } finally {
      await this.press("Escape", "Escape");
    }
  }

  async see(selector: string, text?: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async seeNo(selector: string): Promise<void> {
    await this.page.locator(selector).first().waitFor({ state: "hidden" });
  }

  async click(selector: string, text?: string | RegExp): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  /** Clicks a lens whose command removes it. VS Code drops a click while it renews the lenses. */
  async clickLens(text: string, beside?: RegExp): Promise<void> {
    const row = this.page.locator(".codelens-decoration", { hasText: beside });
    const lens = row.locator("a").getByText(text, { exact: true }).first();
    for (let triesLeft = 4; ; triesLeft--) {
      await lens.click();
      try {
        await lens.waitFor({ state: "hidden", timeout: 15_000 });
        return;
      } catch (error) {
        if (triesLeft === 0) throw error;
      }
    }
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async type(text: string): Promise<void> {
    await this.page.keyboard.type(text, { delay: 25 });
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async pick(text: string): Promise<void> {
    await this.click(PICK, text);
  }

  /** Opens a file, with the cursor just after `after`, or at the end. */
  async open(name: string, after?: string): Promise<void> {
    const text = this.read(name);
    const lines = text.slice(0, after ? text.indexOf(after) + after.length : undefined).split("\n");
    await this.quickOpen(
      `${path.join(this.folder, name)}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`,
      path.basename(name),
    );
    await this.seeTab(path.basename(name));
    await this.see(".monaco-editor.focused");
  }

  async seeTab(name: string): Promise<void> {
    await this.see(".editor-group-container.active .tab.active", name);
  }

  explorerRow(name: string): Locator {
    return this.page.locator(EXPLORER).getByRole("treeitem", { name, exact: true });
  }

  /** Rows shift when the explorer takes in new files, and a click or drag then hits another. */
  async seeInExplorer(...names: string[]): Promise<void> {
    for (const name of names) await this.explorerRow(name).waitFor();
  }

  async renameInExplorer(file: string, newName: string): Promise<void> {
    const input = this.page.locator(`${EXPLORER} input`);
    await this.open(file);
    await this.retry(async () => {
      await this.command("File: Reveal Active File in Explorer View");
      await this.page.locator(`${EXPLORER} .monaco-list:focus`).waitFor(SOON);
      await this.press("F2");
      assert.equal(await input.inputValue(SOON), path.basename(file));
      await input.fill(newName, SOON);
    });
    await this.press("Enter");
  }

  /** Saves everything until the file on disk holds `text`. */
  async seeSaved(name: string, text: string): Promise<void> {
    await this.seeOnDisk(name, text, async () => {
      await sleep(300);
      await this.command("File: Save All Files");
    });
  }

  /** Waits for the disk, and saves nothing. */
  async seeOnDisk(name: string, text: string, pause?: () => Promise<void>): Promise<void> {
    const holds = () => this.has(name) && this.read(name).includes(text);
    await this.until(`${name} holds ${text}`, holds, pause);
  }

  async until(
    what: string,
    holds: () => boolean | Promise<boolean>,
    pause: () => Promise<void> = () => sleep(100),
  ): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await holds())) {
      if (Date.now() > deadline) throw new Error(`it never happened that ${what}`);
      await pause();
    }
  }

  /** Has an agent write a section of a note. */
  writeSection(name: string, heading: string, text: string): void {
    const call = (tool: string, input: object) =>
      JSON.parse(
        String(execFileSync(wikic, ["-C", this.folder, "call", tool, JSON.stringify(input)])),
      ) as { id: string; _hash: string };
    const { id, _hash } = call("entity", { id: name });
    call("update", { id, expected_hash: _hash, sections: { [heading]: text } });
  }

  webview(): FrameLocator {
    return this.page.locator("iframe.webview").last().contentFrame().frameLocator("#active-frame");
  }

  async screenshot(name: string): Promise<void> {
    // Away from anything that has a tooltip.
    await this.page.mouse.move(24, 500);
    await sleep(400);
    await this.page.screenshot({ path: path.join(extension, "screenshots", `${name}.png`) });
  }

  has(name: string): boolean {
    return fs.existsSync(path.join(this.folder, name));
  }

  read(name: string): string {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  write(name: string, text: string): void {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }

  private async quickOpen(text: string, choice: string): Promise<void> {
    await this.retry(async () => {
      // Keys do not reach the workbench reliably while a webview has the focus.
      await this.page.evaluate("document.querySelector('iframe:focus-within')?.blur()");
      await this.press("F1");
      await this.page.locator(".quick-input-box input").fill(text, SOON);
      await this.page.locator(PICK, { hasText: choice }).first().click(SOON);
    });
  }

  /** An input closes whenever an editor takes the focus, as one may after it opens or a rename. */
  private async retry(attempt: () => Promise<void>): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      try {
        await attempt();
        return;
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  private async startServer(trusted: boolean): Promise<string> {
    const node = path.join(codeServer, "bin/node");
    const args = [
      path.join(codeServer, "share/code-server/out/node/entry.js"),
      `--config=${this.home}/config.yaml`,
      `--user-data-dir=${this.home}/data`,
      `--extensions-dir=${this.home}/extensions`,
    ];
    const env = { PATH: process.env.PATH, HOME: this.home, EXTENSIONS_GALLERY: "{}" };
    execFileSync(node, [...args, "--install-extension", path.join(extension, "wikic.vsix")], {
      env,
    });

    const disabled = [
      "telemetry",
      "update-check",
      "proxy",
      ...(trusted ? ["workspace-trust"] : []),
    ];
    args.push("--bind-addr=127.0.0.1:0", "--auth=none", ...disabled.map((it) => `--disable-${it}`));
    const server = spawn(node, args, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    return new Promise((resolve, reject) => {
      let output = "";
      server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
      server.stdout.on("data", (data) => {
        output += String(data);
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(output)?.[1];
        if (address) resolve(address);
      });
    });
  }
}

function findChromium(): string {
  return (
    process.env.WIKIC_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim()
  );
}
