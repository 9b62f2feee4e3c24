// The official TypeScript client, against the server that .ci/server starts.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { ClientOptions } from "@modelcontextprotocol/client";

const url = new URL(`${process.env.WIKIC_URL}/mcp`);

const revisions: Record<string, ClientOptions> = {
  "2025-03-26": { supportedProtocolVersions: ["2025-03-26"] },
  "2025-06-18": { supportedProtocolVersions: ["2025-06-18"] },
  "2025-11-25": { versionNegotiation: { mode: "legacy" } },
  "2026-07-28": { versionNegotiation: { mode: "auto" } },
};

async function connect(options: ClientOptions, token = process.env.WIKIC_TOKEN): Promise<Client> {
  const client = new Client({ name: "sdk-test", version: "1.0" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  return client;
}

for (const [revision, options] of Object.entries(revisions)) {
  test(`reads, writes and is refused at revision ${revision}`, async (context) => {
    const client = await connect(options);
    context.after(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    const call = async (name: string, input: Record<string, unknown>) => {
      const result = await client.callTool({ name, arguments: input });
      return result.structuredContent as Record<string, unknown>;
    };

    const { tools } = await client.listTools();
    assert.ok(tools.some((tool) => tool.name === "create"));
    const title = `TypeScript ${revision}`;
    const { id, _hash } = await call("create", { title, scope: "wiki/open" });
    assert.equal((await call("entity", { id }))._hash, _hash);
    const { contents } = await client.readResource({ uri: `wikic://entity/${String(id)}` });
    assert.ok(JSON.stringify(contents).includes(`# ${title}`));
    assert.equal((await call("create", { title, scope: "wiki" })).code, "SCOPE_NOT_GRANTED");
  });

  test(`cannot connect with a wrong token at revision ${revision}`, async () => {
    await assert.rejects(connect(options, "wikic_0"), /UNAUTHENTICATED|401/);
  });
}
