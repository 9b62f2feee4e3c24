// The MCP conformance suite, against the server that .ci/server starts.
// docs/contributing/development.md says why the scenarios that are not listed here do not apply.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import { promisify } from "node:util";

const scenarios = [
  "server-initialize",
  "ping",
  "tools-list",
  "tools-call-error",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
];

// The suite cannot send a token, so this adds one and passes on all else as it is.
const proxy = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${process.env.WIKIC_TOKEN}` };
  const options = { method: incoming.method, headers };
  const forwarded = request(`${process.env.WIKIC_URL}/mcp`, options, (response) => {
    response.pipe(outgoing.writeHead(response.statusCode ?? 502, response.headers));
  });
  incoming.pipe(forwarded);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
after(() => proxy.close());

for (const scenario of scenarios) {
  test(`conforms in ${scenario}`, async () => {
    const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`;
    const suite = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
    const command = [suite, "server", "--url", url, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, command);
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
}
