import * as vscode from "vscode";
import { counted } from "../plain-text";
import type { Server, ServerState } from "../server/server";

export function createStatusItem(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "wikic";
  const show = (state: ServerState) => Object.assign(item, appearance(state)).show();
  show(server.state);
  return vscode.Disposable.from(item, server.onDidChange(show));
}

function appearance(state: ServerState): Partial<vscode.StatusBarItem> {
  if (state.kind === "loading") {
    const tooltip = "Reading the workspace";
    return {
      text: "$(sync~spin) wikic",
      tooltip,
      command: "wikic.showLog",
      backgroundColor: undefined,
    };
  }
  if (state.kind === "stopped") {
    return {
      text: "$(error) wikic stopped",
      tooltip: `${state.reason}\nClick to restart.`,
      command: "wikic.restartServer",
      backgroundColor: new vscode.ThemeColor("statusBarItem.errorBackground"),
    };
  }
  const { entities, errors, warnings } = state.status;
  const parts = [counted(entities, "entity", "entities")];
  if (errors > 0) parts.push(counted(errors, "error"));
  if (warnings > 0) parts.push(counted(warnings, "warning"));
  const isClean = errors + warnings === 0;
  return {
    text: `$(${isClean ? "check" : "warning"}) wikic: ${parts.join(", ")}`,
    tooltip: `wikic ${state.version}\nClick to ${isClean ? "search" : "see the problems"}.`,
    command: isClean ? "wikic.search" : "workbench.actions.view.problems",
    backgroundColor: undefined,
  };
}
