import * as path from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server/server";

/** The part of the API that arrived in VS Code 1.101, which is newer than the oldest we run on. */
interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    args: string[],
    env: Record<string, string>,
    version: string,
  ) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (
      id: string,
      provider: {
        onDidChangeMcpServerDefinitions: vscode.Event<void>;
        provideMcpServerDefinitions: () => object[];
      },
    ) => vscode.Disposable;
  };
}

/** Offers `wikic mcp` to the editor's own agent: for each workspace, or each agent that it lists. */
export function offerMcpServers(server: Server): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !Definition) return vscode.Disposable.from();

  const changed = new vscode.EventEmitter<void>();
  let definitions: object[] = [];
  let offered = "";
  const listener = server.onDidChange((state) => {
    if (state.kind !== "ready" || !vscode.workspace.isTrusted) return;
    const { executable, version, status } = state;
    const offer = JSON.stringify([executable, version, status.agents]);
    if (offer === offered) return;
    offered = offer;
    definitions = status.agents.map(({ root, principal }) => {
      const folder = vscode.Uri.parse(root).fsPath;
      const label = `wikic (${path.basename(folder)})`;
      const args = ["-C", folder, "mcp"];
      if (principal === null) return new Definition(label, executable, args, {}, version);
      args.push("--as", principal);
      return new Definition(`${label} as ${principal}`, executable, args, {}, version);
    });
    changed.fire();
  });
  const provider = lm.registerMcpServerDefinitionProvider("wikic", {
    onDidChangeMcpServerDefinitions: changed.event,
    provideMcpServerDefinitions: () => definitions,
  });
  return vscode.Disposable.from(listener, provider, changed);
}
