import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import type { McpServer } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Problem } from "../parts/lazy.tsx";
import { Progress } from "../parts/progress.tsx";
import { useAction } from "../parts/use-action.ts";
import { ServerForm } from "./server-form.tsx";
import css from "./servers.css?inline";
import { useStrings } from "./strings.ts";
import { ToolList } from "./tool-list.tsx";

export function Servers() {
  const { mcp } = useUi().agent;
  const s = useStrings();
  useStyles(css);
  const servers = useSignal(mcp.list());
  useLayoutEffect(() => {
    const stop = mcp.onChange(() => (servers.value = mcp.list()));
    void Promise.allSettled(mcp.list().map(({ name, state }) => state === "idle" && mcp.check(name)));
    return stop;
  }, [mcp]);
  return (
    <>
      {servers.value.map((server) => (
        <ServerCard key={server.name} server={server} />
      ))}
      <section key="new server" class="section server">
        <h2>{s.title}</h2>
        <p class="hint">{s.lead}</p>
        <ServerForm />
      </section>
    </>
  );
}

function ServerCard({ server }: { server: McpServer }) {
  const { agent, outlets, notices, t } = useUi();
  const { mcp } = agent;
  const s = useStrings();
  const { name, url, state, problem, tools, skills, diagnostics } = server;
  const action = useAction();
  const editing = useSignal(false);
  const signingIn = useSignal<AbortController | undefined>(undefined);
  const signIn = async () => {
    const controller = new AbortController();
    signingIn.value = controller;
    try {
      await mcp.signIn(name, { signal: controller.signal });
    } catch (error) {
      if (!controller.signal.aborted) throw error;
    } finally {
      signingIn.value = undefined;
    }
  };
  const signOut = () => {
    mcp.signOut(name);
    return mcp.check(name);
  };
  const remove = () => notices.guard(() => mcp.remove(name).then(() => outlets.refresh()));
  return (
    <section class="section server" aria-label={name}>
      <div class="entry">
        <div>
          <h2>{name}</h2>
          <p class="hint">{url}</p>
        </div>
        <span class={`badge ${state}`} role="status">
          {s.states[state]}
        </span>
        <IconButton icon="pencil" label={s.edit(name)} onClick={() => (editing.value = true)} />
        <DeleteButton name={name} warning={s.removeWarning} verb={t.delete} onConfirm={remove} />
      </div>
      {problem && (
        <div>
          <Problem text={s.problems[problem.code]} />
          <p class="hint" lang="en">
            {problem.message}
          </p>
        </div>
      )}
      <div class="actions">
        {problem?.code === "mcp-auth" && (
          <button type="button" class="button primary" onClick={() => action.run(signIn)}>
            {s.signIn}
          </button>
        )}
        <button type="button" class="button" onClick={() => action.run(() => mcp.check(name))}>
          {s.check}
        </button>
        {server.isSignedIn && (
          <button type="button" class="button" onClick={() => action.run(signOut)}>
            {s.signOut}
          </button>
        )}
      </div>
      {signingIn.value && <Progress label={s.waitingForSignIn} onCancel={() => signingIn.value?.abort()} />}
      <Problem text={action.error} />
      {skills.length > 0 && <p>{s.skills(skills)}</p>}
      {tools.length > 0 && <ToolList tools={tools} />}
      {diagnostics.map(({ message }) => (
        <p key={message} class="hint" lang="en">
          {message}
        </p>
      ))}
      {editing.value && (
        <Dialog label={s.edit(name)} onClose={() => (editing.value = false)}>
          <ServerForm server={server} onDone={() => (editing.value = false)} />
        </Dialog>
      )}
    </section>
  );
}
