import type { Studio } from "../authoring/studio-types.ts";
import { SkilltabError } from "../core/errors.ts";
import type { Conversations } from "./api.ts";
import type { Services } from "./services.ts";

export function studioOf(_services: Services, _conversations: Conversations): Studio {
  throw new SkilltabError("not-built", "The studio is not part of this build yet.");
}
