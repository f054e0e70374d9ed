import { useSignal } from "@preact/signals";
import { IconButton } from "../parts/buttons.tsx";
import { DeleteButton } from "../parts/confirm.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { Paged } from "../parts/paged.tsx";
import { pickFiles } from "../transfer/read-files.ts";
import type { OpenDraft } from "./open-draft.ts";
import { useStrings } from "./strings.ts";

const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

export function FileTree({ open }: { open: OpenDraft }) {
  const s = useStrings();
  const asking = useSignal<"newFile" | "rename" | undefined>(undefined);
  const { draft } = open;
  const current = open.file.value?.path ?? "";
  const paths = open.paths.value.toSorted((a, b) => folderOf(a).localeCompare(folderOf(b)));
  const add = async (path: string, data: Blob | string) => {
    if (paths.includes(path)) throw new Error(s.exists(path));
    await draft.write(path, data);
  };
  const upload = async () => {
    const files = await pickFiles();
    await open.change(async () => {
      for (const [name, file] of files) await add((folderOf(current) || "assets/") + name, file);
    });
  };
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const path = String(new FormData(event.target as HTMLFormElement).get("path")).trim();
    void open.change(asking.value === "rename" ? () => draft.move(current, path) : () => add(path, ""), path);
    asking.value = undefined;
  };
  return (
    <nav class="draft-files" aria-label={s.files}>
      <div class="actions">
        <IconButton icon="plus" label={s.newFile} onClick={() => (asking.value = "newFile")} />
        <IconButton icon="upload" label={s.upload} onClick={upload} />
        {!/^skill\.md$/i.test(current) && (
          <>
            <IconButton icon="pencil" label={s.rename} onClick={() => (asking.value = "rename")} />
            <DeleteButton
              name={current}
              verb={s.delete}
              warning={s.fileWarning}
              onConfirm={() => open.change(() => draft.remove(current))}
            />
          </>
        )}
      </div>
      <Paged class="rows" items={paths} first={200}>
        {(path, index) => (
          <li key={path}>
            {folderOf(path) !== folderOf(paths[index - 1] ?? "") && (
              <span class="draft-folder">
                <Icon name="folder" />
                <span class="clip">{folderOf(path)}</span>
              </span>
            )}
            <div class={path === current ? "row current" : "row"}>
              <button
                type="button"
                class={folderOf(path) ? "row-main nested" : "row-main"}
                aria-label={path}
                aria-current={path === current}
                onClick={() => open.show(path)}
              >
                <span class="clip">{path.slice(folderOf(path).length)}</span>
              </button>
            </div>
          </li>
        )}
      </Paged>
      {asking.value && (
        <Dialog label={s[asking.value]} onClose={() => (asking.value = undefined)}>
          <form onSubmit={submit}>
            <label class="field">
              {s.path}
              <input
                name="path"
                required
                autocapitalize="off"
                spellcheck={false}
                placeholder="scripts/run.py"
                defaultValue={asking.value === "rename" ? current : ""}
              />
            </label>
            <div class="actions">
              <button type="submit" class="button primary">
                {s.ok}
              </button>
            </div>
          </form>
        </Dialog>
      )}
    </nav>
  );
}
