/** What one Python asks of the page: packages and HTTP. `_skilltab/packages/site.py` and `network.py` call it. */
import type { HttpRequest, PythonAnswer } from "../../../src/sandbox/protocol.ts";
import type { Kernel } from "../kernel.ts";

const LIBRARIES = "/usr/lib";
const PYTHON = `${LIBRARIES}/python3.14`;
/** Two Pythons of one command may need different versions, so each has a folder of its own. */
let sites = 0;

export function pageRequests(kernel: Kernel) {
  const { fs, job, page } = kernel;
  const accept = (site: string, { packages = [], ...rest }: PythonAnswer): string => {
    for (const { name, isLibrary, files, bytecode } of packages) {
      fs.mount(isLibrary ? LIBRARIES : site, name, files);
      fs.mount(site, `${name} bytecode`, bytecode);
    }
    return JSON.stringify({ ...rest, mounted: packages.map(({ name, version }) => [name, version]) });
  };
  return {
    note: (text: string) => void kernel.notes.add(text),
    newSite: () => `${PYTHON}${sites++ > 0 ? `/${sites}` : ""}/site-packages`,
    askAboutPackages: (site: string, question: string) => ({
      promise: page.request({ kind: "python-packages", question }).then(
        (answer) => accept(site, answer),
        (error) => accept(site, { error: error.message }),
      ),
    }),
    /** For a Python that cannot wait: the page starts the command over, with the answer at hand. */
    answerAtHand(site: string, question: string) {
      const answer = job.answers?.get(question);
      if (answer) return accept(site, answer);
      page.send({ type: "unanswered", question });
      return undefined;
    },
    fetch(head: string, body: { toJs(): Uint8Array<ArrayBuffer> }, timeoutMs: number | undefined) {
      const request: HttpRequest = { ...JSON.parse(head), kind: "http", body: body.toJs(), timeoutMs };
      return {
        promise: page.request(request).then(
          ({ body, ...rest }) => ({ head: JSON.stringify(rest), body }),
          ({ code, message }) => ({ head: JSON.stringify({ code, message }) }),
        ),
      };
    },
  };
}
