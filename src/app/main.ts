import { effect } from "@preact/signals";
import { messageOf } from "../index.ts";
import { mount } from "../ui/mount.tsx";
import { PAGES } from "../ui/pages/table.ts";
import { Approvals } from "../ui/state/approvals.ts";
import { localSettings } from "../ui/state/local-settings.ts";
import { openAgent } from "../ui/state/open-agent.ts";
import { Ui } from "../ui/state/ui.ts";
import { languageOf, STRINGS } from "../ui/strings/index.ts";
import { OFFLINE_PAGE, startOffline } from "./offline/index.ts";
import { site, siteModels, siteSandbox, siteSkills } from "./offline/site.ts";
import { SAMPLES } from "./samples.ts";

const settings = localSettings("skilltab:");

/** A page has an address, so that Back and a reload work. */
function followAddress(ui: Ui): void {
  const read = () => ui.show(location.hash.slice(1));
  read();
  addEventListener("popstate", read);
  let first = true;
  effect(() => {
    const id = ui.page.value?.id ?? "";
    if (!first && id !== location.hash.slice(1))
      history.pushState(null, "", id ? `#${id}` : location.pathname + location.search);
    first = false;
  });
}

async function start(host: HTMLElement): Promise<void> {
  const approvals = new Approvals();
  const source = settings.get("embeddings");
  const ui = await Ui.start({
    ...(await openAgent({
      embeddings: source ? { source } : undefined,
      skills: [siteSkills],
      sandbox: siteSandbox,
      approve: approvals.ask,
      storage: "app",
    })),
    approvals,
    pages: [...PAGES, OFFLINE_PAGE],
    localModels: site.packed && siteModels,
    sandbox: siteSandbox,
    samples: SAMPLES,
    settings,
  });
  followAddress(ui);
  mount(host, ui);
  startOffline(ui);
  // On a phone, this would cover the first screen with the keyboard.
  if (!matchMedia("(pointer: coarse)").matches) ui.focusRequests.value++;
  effect(() => {
    const { id } = ui.chat.value.conversation;
    const title = ui.conversations.value.find((info) => info.id === id)?.title;
    document.title = title ? `${title} · Skilltab` : "Skilltab";
    document.documentElement.lang = ui.language.value;
  });
  addEventListener("beforeunload", (event) => {
    const unsaved = ui.storageError && ui.conversations.value.some(({ title }) => title);
    const writing = [...ui.chats.value.values()].some((chat) => chat.isUnsaved);
    if (unsaved || writing || ui.busy) event.preventDefault();
  });
}

const host = document.getElementById("app") as HTMLElement;
start(host).catch((error) => {
  host.textContent = `${STRINGS[languageOf(navigator.languages)].cannotStart} ${messageOf(error)}`;
  throw error;
});
