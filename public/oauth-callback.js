// Hands the answer of an MCP server's sign-in page to the tab that asked. See src/mcp/sign-in-window.ts.
new BroadcastChannel("skilltab-oauth").postMessage(location.href);
history.replaceState(null, "", location.pathname);
window.close();
