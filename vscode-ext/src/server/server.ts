import { homedir } from "node:os";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient } from "vscode-languageclient/node";
import type * as lsp from "vscode-languageclient/node";
import { describe, plain } from "../plain-text";
import { chooseExecutable, readVersion } from "./executable";
import { applyMerge } from "./merging";
import * as protocol from "./protocol";

export type ServerState =
  | { kind: "loading" }
  | { kind: "stopped"; reason: string }
  | { kind: "ready"; status: protocol.Status; executable: string; version: string };

const CRASHES_BEFORE_GIVING_UP = 3;
const CRASH_MEMORY_MS = 3 * 60_000;

/** Keeps one `wikic lsp` running for all folders of the window. */
export class Server {
  state: ServerState = { kind: "loading" };
  private readonly changed = new vscode.EventEmitter<ServerState>();
  /** Fires when the server starts or stops, and when the files have changed. */
  readonly onDidChange = this.changed.event;
  readonly log = vscode.window.createOutputChannel("wikic", { log: true });
  private client: LanguageClient | undefined;
  private lastRestart = Promise.resolve();
  private crashTimes: number[] = [];

  constructor(private readonly extensionFolder: string) {}

  /** Restarts run one after another, so that two quick ones cannot leave two servers. */
  restart(): Promise<void> {
    this.lastRestart = this.lastRestart.then(async () => {
      await this.stop();
      await this.start().catch((error: unknown) => void this.reportStop(describe(error)));
    });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(describe(error)));
  }

  /** For what the user asked for: a failure is thrown, to be shown. */
  async request<Params, Result>(
    type: lsp.RequestType<Params, Result, void>,
    params: lsp.RequestParam<Params>,
    token?: vscode.CancellationToken,
  ): Promise<Result> {
    await this.lastRestart;
    return this.runningClient().sendRequest(type, params, token);
  }

  /** For views that refresh by themselves: a failure leaves them empty. */
  async query<Params, Result>(
    type: lsp.RequestType<Params, Result, void>,
    params: lsp.RequestParam<Params>,
    token?: vscode.CancellationToken,
  ): Promise<Result | undefined> {
    try {
      return await this.request(type, params, token);
    } catch (error) {
      if (!token?.isCancellationRequested) this.log.warn(`${type.method}: ${describe(error)}`);
      return undefined;
    }
  }

  toEditorEdit(edit: lsp.WorkspaceEdit): Promise<vscode.WorkspaceEdit> {
    return this.runningClient().protocol2CodeConverter.asWorkspaceEdit(edit);
  }

  async applyEdit(edit: lsp.WorkspaceEdit): Promise<void> {
    const converted = await this.toEditorEdit(edit);
    if (!(await vscode.workspace.applyEdit(converted, { isRefactoring: true }))) {
      throw new Error("the editor could not apply the edit");
    }
  }

  private runningClient(): LanguageClient {
    if (!this.client) throw new Error("the server is not running; run “wikic: Restart Server”");
    return this.client;
  }

  private async start(): Promise<void> {
    this.setState({ kind: "loading" });
    const executable = chooseExecutable({
      setting: vscode.workspace.getConfiguration("wikic").get("server.path", ""),
      trusted: vscode.workspace.isTrusted,
      extensionFolder: this.extensionFolder,
      workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
    });
    const version = await readVersion(executable);
    this.log.info(`starting ${executable} ${version}`);
    const program = { command: executable, args: ["lsp"], options: { cwd: homedir() } };
    const client = new LanguageClient("wikic", "wikic", program, this.clientOptions());
    client.onNotification(protocol.status, (status) =>
      this.setState({ kind: "ready", status, executable, version }),
    );
    await client.start();
    this.client = client;
  }

  private clientOptions(): lsp.LanguageClientOptions {
    return {
      documentSelector: [
        { scheme: "file", language: "markdown" },
        { scheme: "file", pattern: "**/*.{mdx,canvas,base,yaml,yml}" },
        { scheme: "file", pattern: "**/wikic.toml" },
      ],
      outputChannel: this.log,
      initializationOptions: { extension: true, tracksFiles: true },
      initializationFailedHandler: () => false,
      middleware: {
        // VS Code has its own outline of Markdown, and would show both.
        provideDocumentSymbols: () => undefined,
        // A save must not wait for a large workspace to load.
        willSaveWaitUntil: (event, next) =>
          this.state.kind === "ready" ? next(event) : Promise.resolve([]),
        workspace: {
          handleApplyEdit: applyMerge,
          // `followMoves` asks instead.
          willRenameFiles: () => Promise.resolve(undefined),
        },
      },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          // A crash during start-up is reported by `restart`.
          if (this.client) setTimeout(() => this.recoverFromCrash());
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    };
  }

  private recoverFromCrash(): void {
    const now = Date.now();
    this.crashTimes = [...this.crashTimes.filter((time) => now - time < CRASH_MEMORY_MS), now];
    if (this.crashTimes.length < CRASHES_BEFORE_GIVING_UP) {
      void this.restart();
      void this.offer(
        vscode.window.showWarningMessage,
        "The wikic server crashed and was restarted.",
        ["Show Log"],
      );
      return;
    }
    this.crashTimes = [];
    void this.stop();
    void this.reportStop(`it crashed ${CRASHES_BEFORE_GIVING_UP} times in three minutes`);
  }

  private async reportStop(reason: string): Promise<void> {
    this.log.error(reason);
    this.setState({ kind: "stopped", reason });
    const message = `The wikic server is not running: ${plain(reason)}. The setting wikic.server.path chooses the program.`;
    await this.offer(vscode.window.showErrorMessage, message, [
      "Restart",
      "Open Setting",
      "Show Log",
    ]);
  }

  private async offer(
    show: (message: string, ...choices: string[]) => Thenable<string | undefined>,
    message: string,
    choices: ("Restart" | "Open Setting" | "Show Log")[],
  ): Promise<void> {
    const choice = await show(message, ...choices);
    if (choice === "Restart") await this.restart();
    if (choice === "Show Log") this.log.show();
    if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "wikic.server.path");
    }
  }

  private setState(state: ServerState): void {
    const isNewKind = state.kind !== this.state.kind;
    if (isNewKind) void vscode.commands.executeCommand("setContext", "wikic.state", state.kind);
    this.state = state;
    this.changed.fire(state);
  }
}
