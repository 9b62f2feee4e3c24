"""One client for each protocol that wikic speaks: LSP, MCP on standard streams, and HTTP."""
