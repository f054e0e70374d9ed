import { patchModule } from "./patch.ts";

/** The short names are those of the pinned version. workers/sandbox/shell/just-bash.d.ts has their types. */
export const shellPatches = patchModule("just-bash/dist/bundle/browser.js", [
  [
    "let the shell extend the interpreter",
    "export{ch as Bash,",
    `export{ia as Interpreter,kl as ExecutionScope,ge as ExitError,or as parse,ow as serialize,th as isolateState,
       Be as expandWord,U4 as expandRedirectTarget,J3 as dispatchBuiltin,ch as Bash,`,
  ],
  [
    "back process substitution with files that Python sees too",
    'case"ProcessSubstitution":return $4(e,t)',
    'case"ProcessSubstitution":return e.substituteProcess(t)',
  ],
  [
    "trace a command before it runs",
    "let x=await W3(this.ctx,u,f);",
    'this.warn(o+await W3(this.ctx,u,f));let x=o="";',
  ],
]);
