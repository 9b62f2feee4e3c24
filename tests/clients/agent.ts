import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { TestContext } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";

const repository = path.resolve(import.meta.dirname, "../..");
const program = process.env.WIKIC ?? path.join(repository, "target/debug/wikic");

export interface Refusal<Details> {
  code: string;
  message: string;
  details: Details;
  remedy: string;
}

/** The official client, connected to a server on a fresh copy of the walkthrough's workspace. */
export class Agent {
  private constructor(
    readonly client: Client,
    readonly folder: string,
  ) {}

  static async start(context: TestContext): Promise<Agent> {
    const folder = mkdtempSync(path.join(tmpdir(), "wikic-"));
    cpSync(path.join(repository, "tests/agents/walkthrough"), folder, { recursive: true });
    const client = new Client({ name: "sdk-test", version: "1.0" });
    context.after(async () => {
      await client.close();
      rmSync(folder, { recursive: true });
    });
    await client.connect(
      new StdioClientTransport({ command: program, args: ["mcp", "-C", folder] }),
    );
    // The client checks later answers against what this list declares.
    await client.listTools();
    return new Agent(client, folder);
  }

  async call<Answer>(name: string, input: Record<string, unknown>): Promise<Answer> {
    const { result, text } = await this.send(name, input);
    assert.ok(!result.isError, text);
    return result.structuredContent as Answer;
  }

  async refused<Details>(name: string, input: Record<string, unknown>): Promise<Refusal<Details>> {
    const { result, text } = await this.send(name, input);
    assert.ok(result.isError, text);
    const refusal = JSON.parse(text) as Refusal<Details>;
    assert.deepEqual(result.structuredContent, refusal);
    return refusal;
  }

  private async send(name: string, input: Record<string, unknown>) {
    const result = CallToolResultSchema.parse(
      await this.client.callTool({ name, arguments: input }),
    );
    const [block] = result.content;
    assert.ok(block?.type === "text" && block.text !== "");
    return { result, text: block.text };
  }
}
