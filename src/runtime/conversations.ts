import { SkilltabError } from "../core/errors.ts";
import { Queue } from "../core/queue.ts";
import type { ConversationInfo } from "../storage/conversations.ts";
import type { Conversations } from "./api.ts";
import { LiveConversation } from "./conversation.ts";
import type { Services } from "./services.ts";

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
    const now = Date.now();
    const info = { id: crypto.randomUUID(), title: "", createdAt: now, updatedAt: now };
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
    remove: (id) =>
      inOrder(async () => {
        await live.get(id)?.close();
        live.delete(id);
        await index.remove(id);
        if (current.id === id) current = await latest();
      }),
  };
  const close = () =>
    changes.run(async () => void (await Promise.all(Array.from(live.values(), (it) => it.close()))));
  return { conversations, close };
}
