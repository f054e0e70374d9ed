import { useSignal } from "@preact/signals";
import { listRemoteModels, messageOf, PRESETS, type Preset, presetConfig } from "../../index.ts";
import { useUi } from "../context.ts";
import { endpointOf, presetOf } from "../state/models.ts";

interface Fields {
  preset: string;
  baseURL: string;
  model: string;
  contextTokens?: number;
  apiKey: string;
  remember: boolean;
}

/** What the endpoint said when it was asked for its models. */
interface Listing {
  pending?: boolean;
  names?: string[];
  error?: string;
}

export function RemoteForm({ onDone }: { onDone(): void }) {
  const { t, models } = useUi();
  const { saved } = models;
  const savedRemote = saved && "preset" in saved ? saved : undefined;

  /** Every change of provider or URL goes through here, so that a key never follows to another endpoint. */
  const at = (place: { preset: string; baseURL: string }) => ({
    ...place,
    apiKey: models.keyFor(endpointOf(place)),
    remember: models.isRemembered(endpointOf(place)),
  });
  const defaults = (id: string): Fields => {
    const known = savedRemote?.preset === id ? savedRemote : undefined;
    const baseURL = known?.baseURL ?? presetOf(id)?.baseURL ?? "";
    return { model: known?.model ?? "", contextTokens: known?.contextTokens, ...at({ preset: id, baseURL }) };
  };

  const state = useSignal(defaults(savedRemote?.preset ?? (PRESETS[0] as Preset).id));
  const listing = useSignal<Listing>({});
  const { remember, ...fields } = state.value;
  const preset = presetOf(fields.preset) as Preset;
  const change = (some: Partial<Fields>) => {
    state.value = { ...state.value, ...some };
    if ("apiKey" in some) listing.value = {};
  };

  const list = async () => {
    const asked: Listing = { pending: true };
    listing.value = asked;
    const answer = await listRemoteModels(presetConfig(preset, fields)).then(
      (names) => ({ names }),
      (error) => ({ error: messageOf(error) }),
    );
    if (listing.value !== asked) return;
    listing.value = answer;
    if ("names" in answer && answer.names.length === 1)
      change({ model: state.value.model || answer.names[0] });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    models.useRemote(fields, remember);
    onDone();
  };
  const { names, error, pending } = listing.value;

  return (
    <form onSubmit={submit} autocomplete="off">
      <div class="field">
        <label for="provider">{t.provider}</label>
        <select
          id="provider"
          aria-describedby="provider-hint"
          value={fields.preset}
          onChange={(event) => change(defaults(event.currentTarget.value))}
        >
          {PRESETS.map(({ id, label }) => (
            <option key={id} value={id}>
              {t.presetLabels[id] ?? label}
            </option>
          ))}
        </select>
        <p class="hint" id="provider-hint">
          {t.presetHints[preset.id] ?? preset.hint}
        </p>
      </div>
      <label class="field">
        {t.baseURL}
        <input
          type="url"
          required
          pattern="https?://.+"
          placeholder="https://"
          value={fields.baseURL}
          onInput={(event) => {
            const place = { preset: fields.preset, baseURL: event.currentTarget.value };
            change(endpointOf(place) === endpointOf(fields) ? place : at(place));
          }}
        />
      </label>
      <div class="field">
        <label for="key">{preset.needsKey ? t.apiKey : t.optionalKey}</label>
        <input
          id="key"
          type="password"
          autocomplete="new-password"
          required={preset.needsKey}
          value={fields.apiKey}
          onInput={(event) => change({ apiKey: event.currentTarget.value })}
        />
        <label class="check">
          <input
            type="checkbox"
            checked={remember}
            onChange={({ currentTarget: { checked } }) => {
              change({ remember: checked });
              if (!checked && models.isRemembered(endpointOf(fields))) models.forgetKey();
            }}
          />
          {t.remember}
        </label>
        <p class="hint">{remember ? t.keyOnDisk : t.keyInMemory}</p>
      </div>
      <div class="field-row">
        <label class="field">
          {t.model}
          <input
            required
            pattern=".*\S.*"
            list="model-names"
            spellcheck={false}
            autocapitalize="off"
            value={fields.model}
            onInput={(event) => change({ model: event.currentTarget.value })}
          />
        </label>
        <label class="field">
          {t.contextTokens}
          <input
            type="number"
            min={1024}
            placeholder={String(preset.contextTokens)}
            value={fields.contextTokens ?? ""}
            onInput={(event) => change({ contextTokens: event.currentTarget.valueAsNumber || undefined })}
          />
        </label>
      </div>
      <datalist id="model-names">
        {names?.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <p class={error ? "form-error" : "hint"} role="status">
        {error ?? (names && t.modelsFound(names.length))}
      </p>
      {URL.canParse(fields.baseURL) && <p class="hint">{t.sentTo(new URL(fields.baseURL).host)}</p>}
      <div class="actions">
        <button type="button" class="button" onClick={list}>
          {pending && <span class="spinner" />}
          {t.listModels}
        </button>
        <button type="submit" class="button primary">
          {t.useModel}
        </button>
      </div>
    </form>
  );
}
