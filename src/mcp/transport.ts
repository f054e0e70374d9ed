import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";

type Send = StreamableHTTPClientTransport["send"];

export const BROKE_OFF = "The reply broke off.";

/** Fails a request once its stream has ended and cannot be resumed. The official one waits out the time limit. */
export class Transport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    // The client passes over this if the request has had its answer.
    const fail = () =>
      this.onmessage?.({
        jsonrpc: "2.0",
        id: message.id,
        error: { code: INTERNAL_ERROR, message: BROKE_OFF },
      });
    return super.send(message, { onRequestStreamEnd: fail, ...options });
  }
}
