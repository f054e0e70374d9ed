import type { Call } from "./call.ts";

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** A program's WebAssembly, which the page fetches when it is first needed. */
export function compiled({ shell }: Call, name: "jq" | "rg"): Promise<WebAssembly.Module> {
  const load = async () => {
    const blob = await shell.session.kernel.page.request({ kind: "program", name });
    return WebAssembly.compile(await blob.arrayBuffer());
  };
  const module = modules.get(name)?.catch(load) ?? load();
  modules.set(name, module);
  return module;
}
