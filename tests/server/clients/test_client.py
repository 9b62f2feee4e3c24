"""The official Python client, against the server that .ci/server starts."""

import os
import unittest
from typing import Any, Literal
from unittest.mock import patch

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class ClientTest(unittest.IsolatedAsyncioTestCase):
    async def test_the_oldest_revision(self) -> None:
        # The client has no option for the revision that its handshake offers.
        with patch("mcp.client.session.LATEST_HANDSHAKE_VERSION", "2025-03-26"):
            await self.read_write_and_be_refused("legacy", "2025-03-26")

    async def test_the_newest_revision_with_a_handshake(self) -> None:
        await self.read_write_and_be_refused("legacy", "2025-11-25")

    async def test_the_newest_revision(self) -> None:
        await self.read_write_and_be_refused("auto", "2026-07-28")

    async def read_write_and_be_refused(
        self, mode: Literal["legacy", "auto"], revision: str
    ) -> None:
        headers = {"Authorization": f"Bearer {os.environ['WIKIC_TOKEN']}"}
        http = httpx2.AsyncClient(headers=headers, trust_env=False)
        transport = streamable_http_client(f"{os.environ['WIKIC_URL']}/mcp", http_client=http)
        async with http, Client(transport, mode=mode) as client:

            async def call(tool: str, **arguments: str) -> Any:
                return (await client.call_tool(tool, arguments)).structured_content

            self.assertEqual(client.protocol_version, revision)
            self.assertIn("create", [tool.name for tool in (await client.list_tools()).tools])
            title = f"Python {revision}"
            created = await call("create", title=title, scope="wiki/open")
            self.assertEqual((await call("entity", id=created["id"]))["_hash"], created["_hash"])
            resource = await client.read_resource(f"wikic://entity/{created['id']}")
            self.assertIn(f"# {title}", resource.model_dump_json())
            refusal = await call("create", title=title, scope="wiki")
            self.assertEqual(refusal["code"], "SCOPE_NOT_GRANTED")


if __name__ == "__main__":
    unittest.main()
