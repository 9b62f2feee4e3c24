import * as vscode from "vscode";
import { activeEntity } from "../editors";
import { describe, plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";
import { openNewNote, showNote } from "../typing";

interface Start extends vscode.QuickPickItem {
  /** Absent for a separator. */
  from?: { root: string; mem: string; type: string | null; template?: string };
}

/** Asks for a type or a template, and for a title, then creates the file and opens it. */
export async function newEntity(server: Server): Promise<void> {
  const start = await chooseStart(
    await server.request(protocol.types, {}),
    await server.request(protocol.templates, {}),
  );
  if (!start?.from) return;
  const { from } = start;
  const plan = (title: string) => server.request(protocol.newEntity, { ...from, title });
  const title = await vscode.window.showInputBox({
    title: from.template ? `New note from ${start.label}` : plain(`New ${from.type ?? "note"}`),
    prompt: "The title, which also names the file",
    validateInput: (text) =>
      plan(text).then(
        () => undefined,
        (error: unknown) => plain(describe(error)),
      ),
  });
  if (title !== undefined) await open(server, await plan(title));
}

export async function openDailyNote(server: Server): Promise<void> {
  const uri = (activeEntity() ?? vscode.workspace.workspaceFolders?.[0]?.uri)?.toString();
  if (!uri) throw new Error("open a folder first");
  await open(server, await server.request(protocol.dailyNote, { uri }));
}

/** Creates the note first if it does not exist. */
export async function open(server: Server, { uri, edit, range }: protocol.Opening): Promise<void> {
  if (!edit || !range) {
    await showNote(uri);
    return;
  }
  await server.applyEdit(edit);
  await openNewNote({ uri, range });
}

async function chooseStart(
  allTypes: protocol.EntityType[],
  templates: protocol.Template[],
): Promise<Start | undefined> {
  const types = allTypes.filter((type) => type.creatable);
  if (types.length === 0) throw new Error("open a folder first");
  const hasSeveralMems = new Set(types.map((type) => type.root + type.mem)).size > 1;
  const items: Start[] = types.map(({ root, mem, name, description }) => ({
    from: { root, mem, type: name },
    label: plain(name ?? "Plain note"),
    description: hasSeveralMems ? plain(mem) : undefined,
    detail: plain(description ?? ""),
  }));
  if (templates.length > 0) {
    items.push({ label: "Templates", kind: vscode.QuickPickItemKind.Separator });
  }
  for (const { root, mem, name, path } of templates) {
    const description = hasSeveralMems ? plain(mem) : undefined;
    items.push({
      from: { root, mem, type: null, template: path },
      label: plain(name),
      description,
    });
  }
  if (items.length === 1) return items[0];
  const placeHolder = templates.length > 0 ? "Its type, or a template" : "Its type";
  return vscode.window.showQuickPick(items, {
    title: "New entity",
    placeHolder,
    matchOnDescription: true,
  });
}
