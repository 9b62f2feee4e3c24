import * as vscode from "vscode";
import { openCommand } from "../editors";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

interface Row extends vscode.TreeItem {
  type?: protocol.EntityType;
}

const PAGE = 200;

/** Every entity, by type. A type's entities are fetched a page at a time. */
export class EntitiesView implements vscode.TreeDataProvider<Row> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly limits = new Map<string, number>();
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      vscode.window.createTreeView("wikic.entities", { treeDataProvider: this }),
      server.onDidChange(() => this.changed.fire(undefined)),
    );
  }

  readonly showMore = (id: string): void => {
    this.limits.set(id, (this.limits.get(id) ?? PAGE) * 2);
    this.changed.fire(undefined);
  };

  getTreeItem(row: Row): vscode.TreeItem {
    return row;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent?.type) return this.entityRows(parent.type);
    const all = (await this.server.query(protocol.types, {})) ?? [];
    const types = all.filter((type) => type.count > 0);
    const hasSeveralMems = new Set(types.map((type) => type.root + type.mem)).size > 1;
    const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return types.map((type) => ({
      type,
      id: idOf(type),
      label: type.name ?? "Plain notes",
      description: type.count.toLocaleString("en") + (hasSeveralMems ? ` in ${type.mem}` : ""),
      tooltip: type.description ?? undefined,
      iconPath: new vscode.ThemeIcon(type.name ? "symbol-class" : "files"),
      collapsibleState: types.length === 1 ? Expanded : Collapsed,
    }));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async entityRows(type: protocol.EntityType): Promise<Row[]> {
    const limit = this.limits.get(idOf(type)) ?? PAGE;
    const params = { root: type.root, mem: type.mem, type: type.name, limit };
    const entities = (await this.server.query(protocol.entities, params)) ?? [];
    const rows: Row[] = entities.map((entity) => ({
      label: entity.title,
      description: entity.path,
      iconPath: new vscode.ThemeIcon("note"),
      command: openCommand(entity.uri),
    }));
    if (type.count <= limit) return rows;
    const command = {
      title: "Show more",
      command: "wikic.showMoreEntities",
      arguments: [idOf(type)],
    };
    const description = `${(type.count - limit).toLocaleString("en")} left`;
    return [
      ...rows,
      { label: "Show more", description, command, iconPath: new vscode.ThemeIcon("more") },
    ];
  }
}

function idOf(type: protocol.EntityType): string {
  return JSON.stringify([type.root, type.mem, type.name]);
}
