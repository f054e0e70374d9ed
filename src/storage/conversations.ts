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
const CURRENT_KEY = "current-conversation";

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

  setCurrent(id: string): Promise<void> {
    return this.#put({ key: CURRENT_KEY, value: id });
  }

  save(info: ConversationInfo): Promise<void> {
    return this.#put({ key: INFO_PREFIX + info.id, value: info });
  }

  /** With its events and files. */
  remove(id: string): Promise<void> {
    return this.#store.write({ remove: [INFO_PREFIX + id], removePrefix: [conversationPrefix(id)] });
  }

  #put(record: StoredRecord): Promise<void> {
    return this.#store.write({ put: [record] });
  }
}
