import { useSignal } from "@preact/signals";
import type { McpTool } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Outcome } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { matching, SearchBox } from "../parts/search-box.tsx";
import { useAction } from "../parts/use-action.ts";
import { Field } from "./server-form.tsx";
import { useStrings } from "./strings.ts";

const FIRST_SHOWN = 20;

export function ToolList({ tools }: { tools: McpTool[] }) {
  const s = useStrings();
  const query = useSignal("");
  const found = matching(tools, query.value, ({ title, description }) => `${title} ${description}`);
  return (
    <details class="server-tools">
      <summary>{s.tools(tools.filter(({ disabled }) => !disabled).length, tools.length)}</summary>
      {tools.length > FIRST_SHOWN && <SearchBox label={s.searchTools} query={query} />}
      <Paged class="stack" items={found} first={FIRST_SHOWN}>
        {(tool) => <ToolRow key={tool.name} tool={tool} />}
      </Paged>
    </details>
  );
}

function ToolRow({ tool }: { tool: McpTool }) {
  const { agent, notices } = useUi();
  const s = useStrings();
  const editing = useSignal(false);
  return (
    <li class="entry">
      <div>
        <code>{tool.title}</code>{" "}
        {tool.description !== tool.serverDescription && <span class="badge">{s.rewritten}</span>}
        <p class="hint">{tool.description}</p>
      </div>
      <IconButton icon="pencil" label={s.describe(tool.title)} onClick={() => (editing.value = true)} />
      <input
        type="checkbox"
        class="switch"
        aria-label={s.use(tool.title)}
        checked={!tool.disabled}
        onChange={({ currentTarget: { checked } }) =>
          notices.guard(() => agent.mcp.setTool(tool.name, { disabled: !checked }))
        }
      />
      {editing.value && <Rewrite tool={tool} onClose={() => (editing.value = false)} />}
    </li>
  );
}

function Rewrite({ tool, onClose }: { tool: McpTool; onClose(): void }) {
  const { agent, t } = useUi();
  const s = useStrings();
  const action = useAction();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const description = String(new FormData(event.target as HTMLFormElement).get("description"));
    void action.run(() => agent.mcp.setTool(tool.name, { description }).then(onClose));
  };
  return (
    <Dialog label={s.describe(tool.title)} onClose={onClose}>
      <form class="stack" onSubmit={submit}>
        <Field label={s.description} hint={s.descriptionHint}>
          {(own) => (
            <textarea
              {...own}
              name="description"
              rows={5}
              placeholder={tool.serverDescription}
              defaultValue={tool.description}
            />
          )}
        </Field>
        <div class="actions">
          <Outcome of={action} />
          <button type="submit" class="button primary">
            {t.save}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
