import type { Page } from "@playwright/test";

export const skillMd = (name: string) =>
  `---\nname: ${name}\ndescription: A test skill named ${name}.\n---\nBody.\n`;

/** A skill as a record of files. */
export function pack(name: string, files: Record<string, string>) {
  return Object.fromEntries(
    Object.entries({ "SKILL.md": skillMd(name), ...files }).map(([path, text]) => [`${name}/${path}`, text]),
  );
}

/** Creates `window.agent`. Approvals are recorded in `window.asked` and all get `answer`. */
export async function startAgent(page: Page, options: object = {}, answer = "deny") {
  await page.evaluate(
    async ([options, answer]) => {
      window.asked = [];
      window.answer = answer;
      const approve = (request) => {
        window.asked.push(request);
        return window.answer;
      };
      window.agent = await window.skilltab.createAgent({ approve, ...options });
    },
    [options, answer] as const,
  );
  const exec = (line: string, options: object = {}) =>
    page.evaluate(([line, options]) => window.agent.exec(line, options), [line, options] as const);
  return {
    exec,
    python: (code: string, options: object = {}) => exec("python -", { stdin: code, ...options }),
    write: (path: string, text: string) =>
      page.evaluate(([path, text]) => window.agent.files.write(path, text), [path, text]),
    read: (path: string) =>
      page.evaluate(async (path) => new TextDecoder().decode(await window.agent.files.read(path)), path),
    paths: () => page.evaluate(async () => (await window.agent.files.list()).map(({ path }) => path)),
    asked: () => page.evaluate(() => window.asked),
  };
}

/** Python that runs JavaScript in its worker, as hostile skill code can, and prints the result as JSON. */
export function viaJavaScript(body: string): string {
  const expression = `({ promise: (async () => { ${body} })().then((value) => JSON.stringify(value ?? null)) })`;
  return `import js\nfrom _skilltab.host import wait\nprint(wait(js.eval(${JSON.stringify(expression)})))`;
}

/** Call before the library is opened. */
export async function removeJspi(page: Page) {
  await page.route(/sandbox-worker.*\.txt$/, async (route) => {
    const source = await (await route.fetch()).text();
    await route.fulfill({ body: `delete WebAssembly.Suspending; delete WebAssembly.promising;${source}` });
  });
}
