// The requests that `wikic lsp` adds to LSP. Their other half is lsp/src/extensions.rs.

import { NotificationType, RequestType } from "vscode-languageclient";
import type { Location, Range, WorkspaceEdit } from "vscode-languageclient";
import type { Graph } from "../graph/messages";

/** Names a file, or a folder for the workspace that it belongs to. */
interface About {
  uri: string;
}

/** A place in one entity that refers to another. */
export interface Occurrence {
  title: string;
  location: Location;
  /** The text around the place, on one line. */
  excerpt: string;
}

export interface Backlinks {
  title: string;
  groups: { relationship: string; total: number; links: Occurrence[] }[];
}

export interface Mention extends Occurrence {
  /** Turns the mention into a link. */
  edit: WorkspaceEdit;
}

export interface EntityType {
  /** The folder of the workspace. */
  root: string;
  mem: string;
  /** Null for plain notes. */
  name: string | null;
  description: string | null;
  count: number;
  /** Whether the mem allows new entities of it. */
  creatable: boolean;
}

export interface Entity {
  title: string;
  uri: string;
  path: string;
  type: string | null;
}

export interface Template extends Pick<EntityType, "root" | "mem"> {
  name: string;
  path: string;
}

/** A note to open. */
export interface Opening extends About {
  /** What creates it. Null if it exists. */
  edit: WorkspaceEdit | null;
  /** Where typing goes on. */
  range: Range | null;
}

export interface MissingLink {
  range: Range;
  target: string;
}

export interface SearchHit extends Entity {
  snippet: string;
}

/** HTML from the server's renderer, with addresses that start at the note's folder. */
export interface Preview {
  properties: string;
  /** By the source of each wiki-link and embed, with `|` for `\|`. */
  links: Record<string, string>;
  /** By the YAML of each `base` code block. */
  bases: Record<string, string>;
}

export interface Query extends About {
  from: string;
  where: string;
  select: string[];
  sort: string[];
  group_by: string | null;
}

export interface Status {
  entities: number;
  errors: number;
  warnings: number;
  /** The ways to start `wikic mcp`: a workspace, and the name for `--as` if it needs one. */
  agents: { root: string; principal: string | null }[];
}

export interface InboxItem {
  /** The folder of the workspace. */
  root: string;
  /** Of its part of the inbox. */
  heading: string;
  /** What tells it from other items with the same summary. */
  gist: string | null;
  change_id: string;
  hash: string;
  status: string;
  /** How much of it is still in its note. */
  presence: "whole" | "partial" | "replaced" | "gone";
  scope: string;
  summary: string;
  at: string;
  by: string;
  session: string;
  reason: string | null;
}

export interface AboutChange extends About {
  id: string;
}

export interface FileDiff {
  from: string | null;
  to: string | null;
  lines: { kind: "kept" | "removed" | "added" | "gap"; text: string }[];
  unavailable?: string;
}

export interface Change extends Omit<InboxItem, "root" | "heading" | "gist"> {
  entities: { path: string[] }[];
  files: FileDiff[];
  edits_since: FileDiff[];
}

/** The argument of the server's command `wikic.decide`. */
export interface Order extends About {
  verdict: string;
  /** Each as `ID@HASH`. With none, the entity at `uri`. */
  targets?: string[];
  argument?: string;
}

type TypeKey = Pick<EntityType, "root" | "mem"> & { type: string | null };

export const backlinks = new RequestType<About, Backlinks | null, void>("wikic/backlinks");
export const mentions = new RequestType<About, Mention[], void>("wikic/mentions");
export const preview = new RequestType<About, Preview | null, void>("wikic/preview");
export const query = new RequestType<Query, { html: string; root: string }, void>("wikic/query");
export const similar = new RequestType<About, Entity[], void>("wikic/similar");
export const types = new RequestType<object, EntityType[], void>("wikic/types");
export const entities = new RequestType<TypeKey & { limit: number }, Entity[], void>(
  "wikic/entities",
);
export const search = new RequestType<{ query: string }, SearchHit[], void>("wikic/search");
export const newEntity = new RequestType<
  TypeKey & { title: string; template?: string },
  Opening,
  void
>("wikic/newEntity");
export const templates = new RequestType<object, Template[], void>("wikic/templates");
export const dailyNote = new RequestType<About, Opening, void>("wikic/dailyNote");
export const missingLinks = new RequestType<About, MissingLink[], void>("wikic/missingLinks");
export const follow = new RequestType<
  About & { target: string },
  (Opening & { title: string })[],
  void
>("wikic/follow");
export const graph = new RequestType<
  About & { depth?: number; cluster?: number },
  Graph | null,
  void
>("wikic/graph");
export const inbox = new RequestType<object, InboxItem[], void>("wikic/inbox");
export const change = new RequestType<AboutChange, Change, void>("wikic/change");
/** Sent once loading has finished, and after each burst of changes. */
export const status = new NotificationType<Status>("wikic/status");
