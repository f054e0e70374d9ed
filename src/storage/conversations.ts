import { conversationPrefix } from "../files/workspace.ts";
import type { Store, StoredRecord } from "./store.ts";

export interface ConversationInfo {
  id: string;
  title: string;
  /** Milliseconds since the epoch. */
  createdAt: number;
  updatedAt: number;
}

const INFO_PREFIX = "conversation-info/";
/** Grants lie together, so that listing them is cheap. The rest of a key is its principal's. */
export const GRANTS = "grant/";
const CURRENT_KEY = "current-conversation";

export const infoRecord = (info: ConversationInfo): StoredRecord => ({
  key: INFO_PREFIX + info.id,
  value: info,
});

/** The list of conversations, kept apart from their events and files so that reading it is cheap. */
export class ConversationIndex {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  get(id: string): Promise<ConversationInfo | undefined> {
    return this.#store.get(INFO_PREFIX + id);
  }

  /** The most recently used first. */
  async list(): Promise<ConversationInfo[]> {
    const records = await this.#store.list<ConversationInfo>(INFO_PREFIX);
    return records.map(({ value }) => ({ ...value })).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async current(): Promise<ConversationInfo | undefined> {
    const id = await this.#store.get<string>(CURRENT_KEY);
    return id === undefined ? undefined : this.get(id);
  }

  /** Never rejects: with storage full, a conversation must still open, to be exported or emptied. */
  async setCurrent(id: string): Promise<void> {
    await Promise.allSettled([this.#store.write({ put: [{ key: CURRENT_KEY, value: id }] })]);
  }

  save(info: ConversationInfo): Promise<void> {
    return this.#store.write({ put: [infoRecord(info)] });
  }

  /** With its events, files and grants. */
  remove(id: string): Promise<void> {
    return this.#store.write({
      remove: [INFO_PREFIX + id],
      removePrefix: [conversationPrefix(id), GRANTS + conversationPrefix(id)],
    });
  }

  /** Calls `listener` when another tab has changed the list, or anything in a conversation. */
  watch(listener: () => void): () => void {
    return this.#store.watch("conversation", listener);
  }
}
