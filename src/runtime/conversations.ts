import { EventLog } from "../agent/event-log.ts";
import { SkilltabError } from "../core/errors.ts";
import { Queue } from "../core/queue.ts";
import { Workspace } from "../files/workspace.ts";
import { type ConversationInfo, infoRecord } from "../storage/conversations.ts";
import type { Conversations } from "./api.ts";
import { LiveConversation } from "./conversation.ts";
import type { Services } from "./services.ts";

const SNIPPET_MARGIN = 40;

function newInfo(title: string): ConversationInfo {
  const now = Date.now();
  return { id: crypto.randomUUID(), title, createdAt: now, updatedAt: now };
}

async function search({ index, store }: Services, query: string): ReturnType<Conversations["search"]> {
  const pattern = new RegExp(
    query
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
    "iu",
  );
  const found: Awaited<ReturnType<Conversations["search"]>> = [];
  for (const info of await index.list()) {
    const events = await new EventLog(store, info.id).read();
    const texts = events.flatMap((event) =>
      event.type === "user" || event.type === "text" ? event.text : [],
    );
    const text = [...texts, info.title].find((candidate) => pattern.test(candidate));
    if (text === undefined) continue;
    const at = text.search(pattern);
    found.push({
      ...info,
      snippet: text.slice(Math.max(at - SNIPPET_MARGIN, 0), at + query.length + SNIPPET_MARGIN),
    });
  }
  return found;
}

/** In one write. */
async function importInto({ store, limits }: Services, file: Blob): Promise<ConversationInfo> {
  const { title, events, files } = await (await import("./conversation-file.ts")).readConversation(
    file,
    limits,
  );
  const info = newInfo(title);
  const workspace = await Workspace.open(store, info.id, limits);
  const records = [...new EventLog(store, info.id).recordsOf(events), infoRecord(info)];
  await workspace.write(files, records).finally(() => workspace.tree.close());
  return info;
}

/** `close` resolves when every conversation has stopped writing. */
export async function openConversations(
  services: Services,
): Promise<{ conversations: Conversations; close(): Promise<void> }> {
  const { index, lifetime } = services;
  // One object for each conversation, or its calls would not queue.
  const live = new Map<string, LiveConversation>();
  const changes = new Queue();
  const inOrder = <T>(job: () => Promise<T>) =>
    changes.run(() => {
      lifetime.throwIfAborted();
      return job();
    });

  const load = async (info: ConversationInfo) => {
    const conversation = live.get(info.id) ?? (await LiveConversation.open(services, info));
    live.set(info.id, conversation);
    return conversation;
  };
  const enter = async (info: ConversationInfo) => {
    const [conversation] = await Promise.all([load(info), index.setCurrent(info.id)]);
    return conversation;
  };
  const create = async () => {
    const info = newInfo("");
    const [, conversation] = await Promise.all([index.save(info), enter(info)]);
    return conversation;
  };
  const latest = async () => {
    const [info] = await index.list();
    return info ? enter(info) : create();
  };

  const last = await index.current();
  let current = await (last ? load(last) : latest());
  const conversations: Conversations = {
    get current() {
      return current;
    },
    create: () => inOrder(async () => (current = await create())),
    open: (id) =>
      inOrder(async () => {
        const info = await index.get(id);
        if (!info) throw new SkilltabError("no-such-conversation", `There is no conversation ${id}.`);
        current = await enter(info);
        return current;
      }),
    list: () => inOrder(() => index.list()),
    search: (query) => search(services, query),
    import: (file) => inOrder(async () => (current = await enter(await importInto(services, file)))),
    onChangeElsewhere: (listener) => index.watch(listener),
    remove: (id) =>
      inOrder(async () => {
        await live.get(id)?.close();
        live.delete(id);
        // If it cannot be deleted, it is opened anew.
        await index.remove(id).finally(async () => {
          if (current.id === id) current = await latest();
        });
      }),
  };
  const close = () =>
    changes.run(async () => void (await Promise.all(Array.from(live.values(), (it) => it.close()))));
  return { conversations, close };
}
