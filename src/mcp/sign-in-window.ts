import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { McpOAuthConfig } from "./types.ts";

/** public/oauth-callback.js posts its address here. A channel works even where the sign-in page cuts off its opener. */
const CHANNEL = "skilltab-oauth";

/** An empty window, to be sent to the sign-in page once that is known. */
export function openSignInWindow(): Required<Pick<McpOAuthConfig, "authorize">> & { close(): void } {
  const popup = window.open("", "_blank", "popup,width=520,height=720");
  if (!popup) {
    throw new SkilltabError(
      "mcp-sign-in",
      "The browser blocked the sign-in window. Allow pop-ups for this site.",
    );
  }
  popup.opener = null;
  const channel = new BroadcastChannel(CHANNEL);
  return {
    authorize(url, signal) {
      const returned = new Promise<string>((resolve) => {
        channel.onmessage = ({ data }) => {
          // Another tab may be signing in too.
          if (new URL(data).searchParams.get("state") === url.searchParams.get("state")) resolve(data);
        };
      });
      popup.location.replace(url);
      return abortable(returned, signal);
    },
    close() {
      channel.close();
      popup.close();
    },
  };
}
