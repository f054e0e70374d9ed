import { during } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { Workbench } from "../tools/toolkit.ts";
import type { Stage } from "../workflows/actions.ts";
import type { TypedOffer } from "../workflows/offer.ts";
import { PREFIX } from "../workflows/types.ts";
import type { Conversation, Conversations, Workflows } from "./api.ts";
import type { Services } from "./services.ts";

type Shared = Pick<Services, "store" | "limits" | "library" | "registry" | "model" | "sandbox" | "lifetime">;

function stageOf(
  { library, registry, model, sandbox }: Shared,
  conversationId: string,
  exec: Workbench["exec"],
  write: (path: string, file: File) => Promise<unknown>,
): Stage {
  return {
    conversationId,
    exec,
    writeFiles: (files) => Promise.all(files.map((file) => write(`tool-output/${file.name}`, file))),
    library,
    registry,
    mask: (text) => sandbox.mask(text),
    useModel: (job, signal) => model.use(job, signal),
  };
}

/** The typed scripts and workflows that a turn's model may call, if there are any. */
export async function typedOfferOf(
  services: Shared,
  bench: Workbench,
  conversationId: string,
  request: string,
): Promise<TypedOffer | undefined> {
  const [skills, saved] = await Promise.all([services.library.list(), services.store.list(PREFIX)]);
  const hasWorkflows = saved.length > 0 || skills.some(({ workflows }) => workflows);
  if (!hasWorkflows && !skills.some(({ typed }) => typed)) return undefined;
  const [{ TypedOffer }, workflows] = await Promise.all([
    import("../workflows/offer.ts"),
    hasWorkflows ? import("../workflows/library.ts").then((it) => it.listWorkflows(services)) : [],
  ]);
  const write = (path: string, file: File) =>
    bench.withFiles((workspace) => workspace.write([[path, file]]), services.lifetime);
  return new TypedOffer(
    stageOf(services, conversationId, bench.exec, write),
    services.limits,
    skills,
    workflows,
    request,
  );
}

/** The engine and the YAML parser load on first use. */
export function workflowsOf(services: Shared, conversations: Conversations): Workflows {
  const { limits, lifetime, library, registry } = services;
  const engine = () => import("../workflows/engine.ts");
  const shelf = () => import("../workflows/library.ts");
  const list = async () => (await shelf()).listWorkflows(services);
  const stageIn = (chat: Conversation) =>
    stageOf(
      services,
      chat.id,
      (line, options) => chat.exec(line, options),
      (path, file) => chat.files.write(path, file),
    );
  const named = async (name: string, skill?: string) => {
    const found = (await list()).find((it) => it.name === name && (!skill || it.skill === skill));
    return found ?? Promise.reject(new SkilltabError("no-such-workflow", `There is no workflow "${name}".`));
  };
  return {
    list,
    save: async (text, options) => (await shelf()).saveWorkflow(services, text, options),
    remove: async (name) => (await shelf()).removeWorkflow(services, name),
    async check(text, options = {}) {
      const stage = stageIn(conversations.current);
      return (await engine()).examine(stage, limits, text, {
        ...options,
        signal: during(lifetime, options.signal),
      });
    },
    async run(workflow, trigger, { conversation = conversations.current, ...options } = {}) {
      lifetime.throwIfAborted();
      const isName = /^[\p{L}\p{N}_-]+$/u.test(workflow);
      const { text, skill } = isName ? await named(workflow, options.skill) : { ...options, text: workflow };
      const signal = during(lifetime, options.signal);
      return (await engine()).runWorkflow(stageIn(conversation), limits, text, trigger, {
        ...options,
        skill,
        signal,
      });
    },
    async record(conversation = conversations.current) {
      const [{ recordWorkflow }, { typedTools }] = await Promise.all([
        import("../workflows/record.ts"),
        import("../workflows/offer.ts"),
      ]);
      const typed = typedTools(await library.list()).map(({ toolName, name, isMain, skill }) => {
        return [toolName, isMain ? name : `${skill.name}/${name}`] as const;
      });
      const tools = new Set((await registry.list(lifetime)).map(({ name }) => name));
      const text = recordWorkflow(conversation.title, await conversation.events(), {
        typed: new Map(typed),
        tools,
      });
      return services.sandbox.mask(text);
    },
  };
}
