import * as vscode from "vscode";
import { describe, plain } from "../plain-text";
import * as protocol from "../server/protocol";
import type { Server } from "../server/server";

/** Asks for a type and a title, then creates the file with the type's skeleton and opens it. */
export async function newEntity(server: Server): Promise<void> {
  const type = await chooseType(await server.request(protocol.types, {}));
  if (!type) return;
  const plan = (title: string) =>
    server.request(protocol.newEntity, { root: type.root, mem: type.mem, type: type.name, title });
  const title = await vscode.window.showInputBox({
    title: plain(`New ${type.name ?? "note"}`),
    prompt: "The title, which also names the file",
    validateInput: (text) =>
      plan(text).then(
        () => undefined,
        (error: unknown) => plain(describe(error)),
      ),
  });
  if (title === undefined) return;
  const { uri, edit } = await plan(title);
  await server.applyEdit(edit);
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(uri));
  await editor.document.save();
}

async function chooseType(all: protocol.EntityType[]): Promise<protocol.EntityType | undefined> {
  const types = all.filter((type) => type.creatable);
  if (types.length === 0) throw new Error("open a folder first");
  if (types.length === 1) return types[0];
  const hasSeveralMems = new Set(types.map((type) => type.root + type.mem)).size > 1;
  const items = types.map((type) => ({
    type,
    label: plain(type.name ?? "Plain note"),
    description: hasSeveralMems ? plain(type.mem) : undefined,
    detail: plain(type.description ?? ""),
  }));
  const options = { title: "New entity", placeHolder: "Its type", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.type;
}
