// Following a link to a note that does not exist: by a click, by F12, or from the preview.

import * as vscode from "vscode";
import { toRange } from "../editors";
import { plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import { open } from "./new-entity";

/** The argument of `wikic.createNote`. */
interface Link {
  /** The URI of the note that holds the link. */
  from: string;
  /** As it is written there. */
  target: string;
}

/**
 * VS Code also asks for a definition when the pointer only rests on a link. So the definition is a
 * document of this scheme, and the offer comes once that is opened.
 */
const SCHEME = "wikic-missing";
const NOTES = [
  { scheme: "file", language: "markdown" },
  { scheme: "file", pattern: "**/*.mdx" },
];

export class MissingNotes implements vscode.DocumentLinkProvider, vscode.DefinitionProvider {
  /** One click can follow both the link and the definition. */
  private isAsking = false;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.listeners = vscode.Disposable.from(
      vscode.languages.registerDocumentLinkProvider(NOTES, this),
      vscode.languages.registerDefinitionProvider(NOTES, this),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: () =>
          "This note does not exist yet. Follow the link to create it.",
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) =>
        opened.forEach((tab) => void replace(tab)),
      ),
    );
  }

  readonly create = async ({ from, target }: Link): Promise<void> => {
    if (this.isAsking) return;
    this.isAsking = true;
    try {
      const choices = await this.server.request(protocol.follow, { uri: from, target });
      const chosen = choices[0]?.edit ? await choose(choices, target) : choices[0];
      if (chosen) await open(this.server, chosen);
    } finally {
      this.isAsking = false;
    }
  };

  async provideDocumentLinks(document: vscode.TextDocument): Promise<vscode.DocumentLink[]> {
    return (await this.linksIn(document)).map(({ range, link }) => ({
      range,
      target: vscode.Uri.from({
        scheme: "command",
        path: "wikic.createNote",
        query: encodeURIComponent(JSON.stringify([link])),
      }),
      tooltip: "Create this note",
    }));
  }

  async provideDefinition(document: vscode.TextDocument, position: vscode.Position) {
    const found = (await this.linksIn(document)).find(({ range }) => range.contains(position));
    if (!found) return undefined;
    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: "/New note",
      query: JSON.stringify(found.link),
    });
    return new vscode.Location(uri, new vscode.Position(0, 0));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async linksIn(document: vscode.TextDocument) {
    const from = document.uri.toString();
    const links = (await this.server.query(protocol.missingLinks, { uri: from })) ?? [];
    return links.map(({ range, target }) => ({ range: toRange(range), link: { from, target } }));
  }
}

async function replace(tab: vscode.Tab): Promise<void> {
  if (!(tab.input instanceof vscode.TabInputText) || tab.input.uri.scheme !== SCHEME) return;
  const link = JSON.parse(tab.input.uri.query) as Link;
  await vscode.window.tabGroups.close(tab);
  await vscode.commands.executeCommand("wikic.createNote", link);
}

async function choose<Choice extends { title: string }>(choices: Choice[], target: string) {
  const items = choices.map((choice) => ({
    choice,
    label: plain(choice.title.replaceAll("`", "")),
  }));
  // The focus is still moving when a tab has just closed.
  const options = { title: plain(`“${target}” does not exist yet`), ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.choice;
}
