import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { McpServer } from "../../index.ts";
import { useUi } from "../context.ts";
import { Outcome } from "../parts/lazy.tsx";
import { useAction } from "../parts/use-action.ts";
import { setRemembered } from "../state/mcp-keys.ts";
import { useStrings } from "./strings.ts";

function parseHeaders(text: string, badLine: (line: number) => string): Record<string, string> {
  const entries = text.split("\n").flatMap((line, at) => {
    if (!line.trim()) return [];
    const [, name, value] = /^([^:\s]+)\s*:\s*(.+)$/.exec(line.trim()) ?? [];
    if (!name) throw new Error(badLine(at + 1));
    return [[name, value]];
  });
  return Object.fromEntries(entries);
}

interface FieldProps {
  label: string;
  hint?: string;
  children(attributes: { id: string; "aria-describedby"?: string }): ComponentChildren;
}

export function Field({ label, hint, children }: FieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** Adds a server, or with `server` changes one. */
export function ServerForm({ server, onDone }: { server?: McpServer; onDone?(): void }) {
  const { agent, settings, t } = useUi();
  const { mcp } = agent;
  const s = useStrings();
  const action = useAction();
  const keys = server && mcp.keys(server.name);
  const headerLines = Object.entries(keys?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const save = async (form: HTMLFormElement) => {
    const data = new FormData(form);
    const field = (name: string) => String(data.get(name) ?? "").trim();
    const name = server?.name ?? field("name");
    if (!server && mcp.list().some((other) => other.name === name)) throw new Error(s.taken(name));
    const headers = parseHeaders(field("headers"), s.badHeader);
    // The new keys must not be written under the old tick.
    if (!data.has("remember")) setRemembered(mcp, settings, name, false);
    await mcp.add({ name, url: field("url"), headers, oauth: { clientId: field("clientId") || undefined } });
    setRemembered(mcp, settings, name, data.has("remember"));
    form.reset();
    onDone?.();
  };
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        void action.run(() => save(form));
      }}
    >
      {!server && (
        <Field label={s.name} hint={s.nameHint}>
          {(own) => (
            <input {...own} name="name" required maxLength={24} autocomplete="off" spellcheck={false} />
          )}
        </Field>
      )}
      <Field label={s.url}>
        {(own) => (
          <input
            {...own}
            name="url"
            type="url"
            required
            autocomplete="off"
            placeholder="https://example.com/mcp"
            defaultValue={keys?.url}
          />
        )}
      </Field>
      <details open={server?.problem?.code === "mcp-keys-missing"}>
        <summary>{s.advanced}</summary>
        <div class="stack">
          <Field label={s.headers} hint={s.headersHint}>
            {(own) => (
              <textarea
                {...own}
                name="headers"
                rows={2}
                autocomplete="off"
                spellcheck={false}
                placeholder="Authorization: Bearer …"
                defaultValue={headerLines.join("\n")}
              />
            )}
          </Field>
          <Field label={s.clientId} hint={s.clientIdHint}>
            {(own) => (
              <input
                {...own}
                name="clientId"
                autocomplete="off"
                spellcheck={false}
                defaultValue={server?.clientId}
              />
            )}
          </Field>
        </div>
      </details>
      <div>
        <label class="check">
          <input
            type="checkbox"
            name="remember"
            defaultChecked={server && Object.hasOwn(settings.get("mcpKeys") ?? {}, server.name)}
          />
          {s.remember}
        </label>
        <p class="hint">{s.rememberHint}</p>
      </div>
      <div class="actions">
        <button type="submit" class="button primary" aria-disabled={action.busy}>
          {server ? t.save : s.add}
        </button>
        <Outcome of={action} />
      </div>
    </form>
  );
}
