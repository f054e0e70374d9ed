import { patchModule } from "./patch.ts";

export const shellPatches = patchModule("just-bash/dist/bundle/browser.js", [
  [
    // just-bash would read any file as bash, whatever its shebang, and zips often lose the executable bit.
    "hand files to the kernel",
    "if(!c)return V4(t)?",
    `if(c?.script||t.includes("/")&&!c?.cmd){
       n=[t.includes("/")?t:c.path,...n];c={cmd:i.commands.get(":file"),path:t};t="/"}
     if(!c)return V4(t)?`,
  ],
]);
