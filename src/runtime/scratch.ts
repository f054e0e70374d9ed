import type { InScratch } from "../authoring/trial.ts";
import { SkilltabError } from "../core/errors.ts";
import { ConversationIndex } from "../storage/conversations.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { LiveConversation } from "./conversation.ts";
import type { Services } from "./services.ts";

/** `target` with some methods replaced. The others still reach its private fields. */
function overridden<T extends object>(target: T, methods: Partial<T>): T {
  return new Proxy(target, {
    get(_, key) {
      const value = Reflect.get(methods, key) ?? Reflect.get(target, key);
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

function hiding(services: Services, hidden: string): Services {
  const { library, skills } = services;
  const others = <T extends { name: string }>(all: T[]) => all.filter(({ name }) => name !== hidden);
  return {
    ...services,
    library: overridden(library, { list: () => library.list().then(others) }),
    skills: { ...skills, rank: (query) => skills.rank(query).then(others) },
  };
}

function disarmed(services: Services): Services {
  const refuse = () =>
    Promise.reject(new SkilltabError("tool-denied", "Tools do not run in a trigger test."));
  return {
    ...services,
    registry: overridden(services.registry, { call: refuse }),
    sandbox: overridden(services.sandbox, { exec: refuse }),
  };
}

export function scratchOf(services: Services): InScratch {
  return async (job, { without, dryRun } = {}) => {
    services.lifetime.throwIfAborted();
    let own = { ...services, index: new ConversationIndex(new MemoryStore()) };
    if (without) own = hiding(own, without);
    if (dryRun) own = disarmed(own);
    const info = { id: crypto.randomUUID(), title: "", createdAt: 0, updatedAt: 0 };
    const conversation = await LiveConversation.open(own, info);
    try {
      return await job(conversation);
    } finally {
      await conversation.close();
      await services.index.remove(info.id);
    }
  };
}
