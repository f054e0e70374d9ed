import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../../index.ts";
import { useUi } from "../context.ts";
import { IconButton } from "../parts/buttons.tsx";
import type { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";

const SHOWN_CHARACTERS = 20_000;
const KEPT_COMMANDS = 50;

export interface Ran {
  line: string;
  output: string;
}

export function Terminal({ open, history }: { open: OpenDraft; history: Signal<Ran[]> }) {
  const { agent, t } = useUi();
  const s = useStrings();
  const running = useSignal<AbortController | undefined>(undefined);
  const input = useRef<HTMLInputElement>(null);
  const recalled = useRef(0);
  useLayoutEffect(() => () => running.value?.abort(), []);
  useLayoutEffect(() => {
    if (input.current?.matches(":focus")) input.current.scrollIntoView({ block: "nearest" });
  }, [history.value]);
  const run = async (line: string, signal: AbortSignal) => {
    const { stdout, stderr, exitCode, changed } = await agent.exec(line, {
      skill: await open.installed(),
      signal,
    });
    const notes = [
      exitCode !== 0 && s.exitCode(exitCode),
      changed.length > 0 && s.changed(changed.join(", ")),
    ];
    return [(stdout + stderr).trimEnd(), ...notes].filter(Boolean).join("\n");
  };
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const field = input.current as HTMLInputElement;
    const line = field.value.trim();
    if (!line || running.value) return;
    field.value = "";
    recalled.current = 0;
    running.value = new AbortController();
    const output = await run(line, running.value.signal).catch(messageOf);
    running.value = undefined;
    const shown = output.length > SHOWN_CHARACTERS ? `…${output.slice(-SHOWN_CHARACTERS)}` : output;
    history.value = [...history.value.slice(1 - KEPT_COMMANDS), { line, output: shown }];
  };
  const recall = (event: KeyboardEvent) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    recalled.current = Math.min(Math.max(recalled.current + step, 0), history.value.length);
    (input.current as HTMLInputElement).value =
      history.value[history.value.length - recalled.current]?.line ?? "";
  };
  return (
    <div class="stack terminal">
      <p class="hint">{s.terminalHint}</p>
      <div role="log">
        {history.value.map((ran) => (
          <pre key={ran}>
            <strong>{`$ ${ran.line}\n`}</strong>
            {ran.output}
          </pre>
        ))}
      </div>
      <form class="entry" onSubmit={submit}>
        <label class="field">
          <span class="visually-hidden">{s.command}</span>
          <input
            ref={input}
            placeholder="$"
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            onKeyDown={recall}
          />
        </label>
        {running.value ? (
          <IconButton icon="stop" label={t.cancel} onClick={() => running.value?.abort()} />
        ) : (
          <IconButton type="submit" icon="play" label={s.run} />
        )}
      </form>
    </div>
  );
}
