import * as vscode from "vscode";
import type MarkdownIt from "markdown-it";
import { MissingNotes } from "./commands/create-note";
import { newEntity, openDailyNote } from "./commands/new-entity";
import { search } from "./commands/search";
import { showReferences } from "./commands/show-references";
import { showSimilar } from "./commands/similar";
import { GraphPanel } from "./graph/panel";
import { offerMcpServers } from "./mcp";
import { describe, plain } from "./plain-text";
import { callouts } from "./preview/callouts";
import { PreviewFragments } from "./preview/fragments";
import { marks } from "./preview/marks";
import { answerLinksToMissingNotes } from "./preview/missing-notes";
import { runQuery } from "./preview/query-panel";
import { wikiLinks } from "./preview/wiki-links";
import { followMoves } from "./server/moves";
import { Server } from "./server/server";
import { goOnTyping, openNewNote, suggestKeysWhileTyping } from "./typing";
import { BacklinksView } from "./views/backlinks";
import { EntitiesView } from "./views/entities";
import { decideOnEntity, InboxView } from "./views/inbox";
import { createStatusItem } from "./views/status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext) {
  const server = (running = new Server(context.extensionPath));
  const backlinks = new BacklinksView(server);
  const entities = new EntitiesView(server);
  const inbox = new InboxView(server);
  const missing = new MissingNotes(server);
  const graph = new GraphPanel(server, context.extensionUri);
  const fragments = new PreviewFragments(server);

  context.subscriptions.push(
    backlinks,
    entities,
    inbox,
    missing,
    graph,
    fragments,
    answerLinksToMissingNotes(),
    createStatusItem(server),
    followMoves(server),
    offerMcpServers(server),
    suggestKeysWhileTyping(),
    command("newEntity", () => newEntity(server)),
    command("openDailyNote", () => openDailyNote(server)),
    command("createNote", missing.create),
    command("openNewNote", openNewNote),
    command("goOnTyping", goOnTyping),
    command("search", () => search(server)),
    command("runQuery", (where: unknown) => runQuery(server, context.extensionUri, where)),
    command("showSimilar", () => showSimilar(server)),
    command("showGraph", (uri: unknown) => graph.showNeighbourhood(uri)),
    command("showWorkspaceGraph", () => graph.showWorkspace()),
    command("showBacklinks", () => vscode.commands.executeCommand("wikic.backlinks.focus")),
    command("showReferences", showReferences),
    command("linkMention", backlinks.linkMention),
    command("showMoreEntities", entities.showMore),
    command("showChange", inbox.showChange),
    command("confirmChange", inbox.decision("confirm")),
    command("rejectChange", inbox.decision("reject")),
    command("dismissChange", inbox.decision("dismiss")),
    command("deferChange", inbox.decision("defer")),
    command("decideOnEntity", decideOnEntity),
    command("restartServer", () => server.restart()),
    command("showLog", () => server.log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wikic.server.path")) void server.restart();
    }),
  );
  void server.restart();
  return {
    extendMarkdownIt: (markdown: MarkdownIt) =>
      markdown.use(wikiLinks, fragments.find).use(callouts).use(marks),
  };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function command(name: string, run: (...args: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`wikic.${name}`, async (...args: never[]) => {
    try {
      await run(...args);
    } catch (error) {
      void vscode.window.showErrorMessage(`wikic: ${plain(describe(error))}`);
    }
  });
}
