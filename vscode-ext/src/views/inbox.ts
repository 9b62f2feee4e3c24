import * as vscode from "vscode";
import { activeEntity } from "../editors";
import { plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

interface Row extends vscode.TreeItem {
  children?: Row[];
  item?: protocol.InboxItem;
}

const SCHEME = "wikic-change";
const SIGNS = { kept: " ", removed: "-", added: "+", gap: "…" };

/** What waits for a person. The server takes each decision, and shows why if it refuses one. */
export class InboxView implements vscode.TreeDataProvider<Row>, vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("wikic.inbox", {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onDidChange(() => this.changed.fire(undefined)),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    );
  }

  /** A command for one row, or for all that are selected with it. */
  decision(verdict: string) {
    return async (row: Row, selection?: Row[]): Promise<void> => {
      const rows = selection?.includes(row) ? selection : [row];
      const items = rows.flatMap((it) => it.children ?? [it]).flatMap((it) => it.item ?? []);
      for (const uri of new Set(items.map((item) => item.root))) {
        const targets = items
          .filter((item) => item.root === uri)
          .map((item) => `${item.change_id}@${item.hash}`);
        await decide({ uri, verdict, targets });
      }
    };
  }

  readonly showChange = async (about: protocol.AboutChange): Promise<void> => {
    // The time makes it a new document, so that an earlier text is never shown for it.
    const query = JSON.stringify({ ...about, opened: Date.now() });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${about.id}.diff`, query });
    await vscode.window.showTextDocument(uri, { preview: true });
  };

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const about = JSON.parse(uri.query) as protocol.AboutChange;
    const change = await this.server.request(protocol.change, about);
    const facts = [
      change.summary,
      `${change.status}, by ${change.by} at ${new Date(change.at).toLocaleString()}`,
      ...(change.reason ? [`why: ${change.reason}`] : []),
      ...change.entities.map((entity) => `path: ${entity.path.join(" › ")}`),
    ];
    return [
      ...facts.map((fact) => `# ${fact.replace(/\s+/g, " ")}`),
      ...change.files.flatMap(diffLines),
      ...(change.edits_since.length > 0 ? ["", "# Edited again since"] : []),
      ...change.edits_since.flatMap(diffLines),
    ].join("\n");
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children ?? [];
    const items = (await this.server.query(protocol.inbox, {})) ?? [];
    this.view.message = items.length === 0 ? "Nothing waits for you." : undefined;
    this.view.badge = { value: items.length, tooltip: "Changes that wait for you" };
    return [...new Set(items.map((item) => item.heading))].map((heading) => {
      const children = items.filter((item) => item.heading === heading).map(itemRow);
      return {
        id: heading,
        label: heading,
        description: String(children.length),
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
        children,
      };
    });
  }

  dispose(): void {
    this.listeners.dispose();
    this.view.dispose();
  }
}

/** Archives, restores, promotes or merges the entity in the editor. */
export async function decideOnEntity(): Promise<void> {
  const uri = activeEntity()?.toString();
  if (!uri) throw new Error("open a Markdown file first");
  const choice = await vscode.window.showQuickPick([
    { label: "Archive", verdict: "archive", argument: "" },
    { label: "Restore", verdict: "restore", argument: "" },
    { label: "Merge into…", verdict: "merge", argument: undefined },
    ...["project", "team", "org"].map((argument) => ({
      label: `Promote to ${argument}`,
      verdict: "promote",
      argument,
    })),
  ]);
  if (!choice) return;
  const argument =
    choice.argument ?? (await vscode.window.showInputBox({ prompt: "The entity that stays" }));
  if (argument !== undefined) await decide({ uri, verdict: choice.verdict, argument });
}

async function decide(order: protocol.Order): Promise<void> {
  await vscode.commands.executeCommand("wikic.decide", order);
}

function itemRow(item: protocol.InboxItem): Row {
  const isGone = item.presence === "gone";
  return {
    id: `${item.root} ${item.change_id}`,
    // A narrow view shows little more than the label's first words.
    label: plain(item.gist ?? item.summary),
    description: plain(
      [isGone && "lost", item.gist && item.summary.split("/").at(-1), item.by]
        .filter(Boolean)
        .join(" · "),
    ),
    tooltip: [
      item.summary,
      item.gist,
      `by ${item.by} at ${new Date(item.at).toLocaleString()}`,
      `${item.scope}, session ${item.session}`,
      item.reason,
    ]
      .filter(Boolean)
      .join("\n"),
    iconPath: new vscode.ThemeIcon(item.status === "proposed" ? "debug-pause" : "diff"),
    contextValue: isGone ? "wikic.lostChange" : "wikic.change",
    command: {
      title: "Show",
      command: "wikic.showChange",
      arguments: [{ uri: item.root, id: item.change_id }],
    },
    item,
  };
}

function diffLines(file: protocol.FileDiff): string[] {
  return [
    "",
    `--- ${file.from ?? "(no file)"}`,
    `+++ ${file.to ?? "(no file)"}`,
    ...(file.unavailable ? [`# no text can be shown: ${file.unavailable}`] : []),
    ...file.lines.map((line) => SIGNS[line.kind] + line.text),
  ];
}
