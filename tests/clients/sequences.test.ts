// Five sequences that agents often go through. Each step takes its arguments from the answer before it.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Agent } from "./agent.js";

interface Entity {
  id: string;
  _hash: string;
  sections: Record<string, string>;
  relationships: { rel_type: string; to: string }[];
}

test("orient: overview, then schema", async (context) => {
  const agent = await Agent.start(context);
  const overview = await agent.call<{ _entity_count: number; schemas: { ref: string }[] }>(
    "overview",
    {},
  );
  assert.equal(overview._entity_count, 4);
  const schema = await agent.call<{ types: { name: string }[] }>("schema", {
    name: overview.schemas[0]?.ref,
  });
  assert.ok(schema.types.some((type) => type.name === "concept"));
});

test("search, then read", async (context) => {
  const agent = await Agent.start(context);
  const { hits } = await agent.call<{ hits: Entity[] }>("search", {
    text: "when is retrying safe?",
  });
  const entity = await agent.call<Entity>("entity", { id: hits[0]?.id });
  assert.equal(entity.id, "notes--retry");

  const { resourceTemplates } = await agent.client.listResourceTemplates();
  const uri = resourceTemplates[0]?.uriTemplate.replace("{id}", entity.id) ?? "";
  const [file] = (await agent.client.readResource({ uri })).contents;
  assert.ok(file && "text" in file);
  assert.equal(file.text, readFileSync(path.join(agent.folder, "retry.md"), "utf8"));
});

test("create, be refused, and correct it from the details", async (context) => {
  const agent = await Agent.start(context);
  const sections: Record<string, string> = { definition: "Checking a version before a write." };
  const draft = { entity_type: "concept", title: "Optimistic locking", sections };
  const refusal = await agent.refused<{ sections: { key: string }[] }>("create", draft);
  assert.equal(refusal.code, "MISSING_REQUIRED_SECTION");

  for (const { key } of refusal.details.sections) {
    sections[key] = "The loser of a race reads again.";
  }
  const { id } = await agent.call<Entity>("create", draft);
  assert.equal(id, "notes--optimistic-locking");
  const entity = await agent.call<Entity>("entity", { id });
  assert.equal(entity.sections.explanation, "The loser of a race reads again.");
});

test("update with a stale hash, then with a fresh one", async (context) => {
  const agent = await Agent.start(context);
  const id = "notes--backoff";
  const file = path.join(agent.folder, "backoff.md");
  const stale = await agent.call<Entity>("entity", { id });
  appendFileSync(file, "A line typed by hand.\n");

  const edit = { id, sections: { boundaries: "Cap the wait." } };
  const refusal = await agent.refused<{ current: string }>("update", {
    ...edit,
    expected_hash: stale._hash,
  });
  assert.equal(refusal.code, "HASH_MISMATCH");

  const fresh = await agent.call<Entity>("entity", { id });
  assert.equal(fresh._hash, refusal.details.current);
  await agent.call("update", { ...edit, expected_hash: fresh._hash });
  assert.match(readFileSync(file, "utf8"), /A line typed by hand\.[^]*Cap the wait\./);
});

test("guess a relationship, be refused, and pick an allowed one", async (context) => {
  const agent = await Agent.start(context);
  const ends = { from: "notes--retry", to: "notes--backoff" };
  const refusal = await agent.refused<{ allowed: { name: string }[] }>("relate", {
    ...ends,
    type: "NEEDS",
  });
  assert.equal(refusal.code, "INVALID_REL_TYPE");

  const type = refusal.details.allowed.find(({ name }) => name === "REQUIRES")?.name;
  await agent.call("relate", { ...ends, type });
  const { relationships } = await agent.call<Entity>("entity", { id: ends.from });
  assert.ok(relationships.some((edge) => edge.rel_type === "REQUIRES" && edge.to === ends.to));
});
