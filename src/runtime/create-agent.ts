import type { Studio } from "../authoring/studio-types.ts";
import { during } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import { DEFAULT_LIMITS, type Limits } from "../core/limits.ts";
import type { Model, PrepareOptions } from "../core/model.ts";
import type { Diagnostic } from "../core/skill.ts";
import { checkModel } from "../models/check.ts";
import { Grants } from "../sandbox/grants.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { SkillLibrary } from "../skills/library.ts";
import { ConversationIndex } from "../storage/conversations.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { PersistentStore } from "../storage/persistent-store.ts";
import type { Store } from "../storage/store.ts";
import { checkHostTools } from "../tools/host-tools.ts";
import { ToolRegistry } from "../tools/registry.ts";
import type { Agent, AgentOptions } from "./api.ts";
import { openConversations } from "./conversations.ts";
import { givenEndpoints, McpServers } from "./mcp.ts";
import { ModelSlot } from "./model-slot.ts";
import { permissionsOf } from "./permissions.ts";
import { skillsOf } from "./skills.ts";
import { storageOf } from "./storage.ts";
import { workflowsOf } from "./workflows.ts";

function limitsOf(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS };
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(limits, name)) {
      throw new SkilltabError(
        "bad-limit",
        `There is no limit "${name}". There are: ${Object.keys(limits).join(", ")}.`,
      );
    }
    if (typeof value !== "number" || !(value >= 0)) {
      throw new SkilltabError("bad-limit", `The limit "${name}" must be a number, 0 or more.`);
    }
    limits[name as keyof Limits] = value;
  }
  return limits;
}

/** Rejects only for bad options or storage that cannot be opened. See docs/api.md. */
export async function createAgent(options: AgentOptions = {}): Promise<Agent> {
  const { storage, approve, secrets, tools = [], instructions } = options;
  const limits = limitsOf(options.limits);
  checkHostTools(tools);
  const endpoints = givenEndpoints(options.mcp);

  const openingStore: Promise<Store> = storage
    ? PersistentStore.open(storage)
    : Promise.resolve(new MemoryStore());
  const opening = openingStore.then(async (store) => ({
    store,
    library: await SkillLibrary.open({ store, limits }),
    grants: new Grants(store, approve),
  }));
  // Python takes longest to start, so it starts first.
  const sandbox = new Sandbox({ opening, limits, settings: options.sandbox, secrets });
  const ready = sandbox.warm();

  const model = new ModelSlot(limits);
  void model.set(options.model);
  const life = new AbortController();
  const withModel =
    <T>(job: (resolved: Model, options: PrepareOptions) => Promise<T>) =>
    ({ signal: stop, onProgress }: PrepareOptions = {}) => {
      const signal = during(life.signal, stop);
      return model.use((resolved) => job(resolved, { signal, onProgress }), signal);
    };
  let closeConversations = async () => {};
  let disposed: Promise<void> | undefined;
  const free = async () => {
    life.abort(new SkilltabError("disposed", "This agent was disposed. Create a new one."));
    await closeConversations();
    sandbox.dispose();
    await Promise.allSettled([model.set(undefined), opening.then(({ library }) => library.dispose())]);
    await Promise.allSettled([openingStore.then((store) => store.close())]);
  };

  try {
    const { store, library, grants } = await opening;
    const skills = skillsOf(library, { store, lifetime: life.signal, embeddings: options.embeddings });
    const diagnostics: Diagnostic[] = [];
    const installGiven = async () => {
      for (const source of options.skills ?? []) {
        diagnostics.push(...(await library.install(source, { persist: false })).diagnostics);
      }
    };
    const index = new ConversationIndex(store);
    const mcp = await McpServers.open(endpoints, { store, grants, library, limits, lifetime: life.signal });
    const shared = {
      limits,
      store,
      index,
      library,
      skills,
      sandbox,
      grants,
      instructions,
      registry: new ToolRegistry(tools, mcp.callable, grants),
      mcp,
      model,
      lifetime: life.signal,
    };
    const [{ conversations, close }] = await Promise.all([openConversations(shared), installGiven()]);
    closeConversations = close;
    let studio: Studio | undefined;
    return {
      skills: {
        ...skills,
        async fetchPackages(name, options) {
          const { fetchPackages } = await import("./fetch-packages.ts");
          await fetchPackages(shared, (await skills.needs(name)).needs, name, options);
        },
      },
      conversations,
      mcp,
      diagnostics,
      ready,
      permissions: permissionsOf(shared),
      storage: storageOf(shared),
      workflows: workflowsOf(shared, conversations),
      async studio() {
        const { studioOf } = await import("./studio.ts");
        studio ??= studioOf(shared);
        return studio;
      },
      configure: (changes) => sandbox.configure(changes),
      get files() {
        return conversations.current.files;
      },
      exec: (commandLine, options) => conversations.current.exec(commandLine, options),
      send: (text, options) => conversations.current.send(text, options),
      setModel: (config) => void model.set(config),
      prepareModel: withModel((resolved, options) => resolved.prepare(options)),
      checkModel: withModel(checkModel),
      dispose: () => (disposed ??= free()),
    };
  } catch (error) {
    await free();
    throw error;
  }
}
