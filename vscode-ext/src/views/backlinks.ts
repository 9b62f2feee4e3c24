import * as vscode from "vscode";
import { activeEntity, openCommand } from "../editors";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

interface Row extends vscode.TreeItem {
  children?: () => Row[] | Promise<Row[]>;
  mention?: protocol.Mention;
}

/** What links to the entity in the editor, by relationship, and what names it without a link. */
export class BacklinksView implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("wikic.backlinks", {
    treeDataProvider: this,
  });
  private readonly listeners: vscode.Disposable;
  private subject = activeEntity();
  private pending = new vscode.CancellationTokenSource();

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      server.onDidChange(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        // A preview or the graph takes the focus from the editor, but is about the same entity.
        this.subject = activeEntity() ?? this.subject;
        this.refresh();
      }),
    );
  }

  readonly linkMention = async (row: Row): Promise<void> => {
    if (!row.mention) return;
    // The row may be older than the text, so the edit is fetched again.
    const place = JSON.stringify([row.mention.location, row.mention.excerpt]);
    const current = await this.server.request(protocol.mentions, { uri: String(this.subject) });
    const mention = current.find((it) => JSON.stringify([it.location, it.excerpt]) === place);
    if (!mention) throw new Error("that text has changed since it was listed");
    await this.server.applyEdit(mention.edit);
  };

  getTreeItem(row: Row): vscode.TreeItem {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children?.() ?? [];
    const uri = this.subject?.toString();
    const found = uri ? await this.server.query(protocol.backlinks, { uri }) : undefined;
    this.view.description = found?.title;
    if (!uri || !found) {
      this.view.message = "Open a Markdown file to see what links to it.";
      return [];
    }
    this.view.message = found.groups.length === 0 ? "Nothing links here yet." : undefined;
    return [...found.groups.map(groupRow), this.mentionsRow(uri)];
  }

  dispose(): void {
    this.listeners.dispose();
    this.view.dispose();
  }

  private refresh(): void {
    this.pending.cancel();
    this.pending = new vscode.CancellationTokenSource();
    this.changed.fire(undefined);
  }

  private mentionsRow(uri: string): Row {
    return {
      id: "mentions",
      label: "Unlinked mentions",
      iconPath: new vscode.ThemeIcon("search"),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      children: async () => {
        const mentions = await this.server.query(protocol.mentions, { uri }, this.pending.token);
        if (!mentions?.length) return [{ label: "", description: "None" }];
        return mentions.map((mention) => ({
          ...occurrenceRow(mention),
          contextValue: "wikic.mention",
          mention,
        }));
      },
    };
  }
}

function groupRow({ relationship, total, links }: protocol.Backlinks["groups"][number]): Row {
  return {
    id: `relationship ${relationship}`,
    label: relationship,
    description: total > links.length ? `first ${links.length} of ${total}` : String(total),
    iconPath: new vscode.ThemeIcon("arrow-small-left"),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    // The line of a typed link says no more than its group does.
    children: () => links.map((link) => occurrenceRow(link, relationship === "REFERENCES")),
  };
}

function occurrenceRow(
  { title, location, excerpt }: protocol.Occurrence,
  showsExcerpt = true,
): Row {
  const path = vscode.workspace.asRelativePath(vscode.Uri.parse(location.uri));
  return {
    label: title,
    description: showsExcerpt ? excerpt : path,
    tooltip: `${path}:${location.range.start.line + 1}\n${excerpt}`,
    iconPath: new vscode.ThemeIcon("note"),
    command: openCommand(location.uri, location.range),
  };
}
