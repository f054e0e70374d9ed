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
  [
    // As bytes.ts does. Read as Latin-1, they would come out as other bytes.
    "keep bytes that are not UTF-8",
    "try{return M8.decode(s)}catch{return n}",
    "try{return M8.decode(s)}catch{return n.replace(/[\\x80-\\xff]/g,c=>String.fromCharCode(0xdc00+c.charCodeAt(0)))}",
  ],
  [
    "allow look-arounds and back-references, which RE2 lacks; the page stops a pattern that never ends",
    'function oe(e,t="",n={}){return new Aa(e,t,n)}',
    'function oe(e,t="",n={}){try{return new Aa(e,t,n)}catch{return new Pr(new RegExp(e,t))}}',
  ],
  [
    "let a pattern that ends with a slash match only folders",
    "return this.filterGlobignore(n)}isGlobstarValid",
    `if(t.endsWith("/"))n=n.filter(p=>this.fs.find(this.fs.resolvePath(this.cwd,p))?.kind==="dir").map(p=>p.replace(/\\/?$/,"/"));
     return this.filterGlobignore(n)}isGlobstarValid`,
  ],
  [
    "take the quoted parts of a case pattern literally",
    "let u=await Be(e,c);D4(c)&&(u=On(u));",
    "let u=await F4(e,c);",
  ],
  [
    "keep the words of an alternative value apart, as scripts for old versions of bash pass on arrays",
    "async function dr(e,t){",
    `async function dr(e,t){let[{operation:op}={}]=t.parts;
       if(t.parts.length===1&&op?.type==="UseAlternative"&&op.word.parts.length===1&&op.word.parts[0].type==="DoubleQuoted"){
         let probe={...t.parts[0],operation:{...op,word:{type:"Word",parts:[{type:"Literal",value:"set"}]}}};
         return await Be(e,{...t,parts:[probe]})?dr(e,op.word):{values:[],quoted:!1}}`,
  ],
  [
    "accept |& inside a regular expression's group",
    'else if(n>0&&e.check(v.AMP)){let a=e.advance();t.push({type:"Literal",value:"&"})',
    'else if(n>0&&(e.check(v.AMP)||e.check(v.PIPE_AMP))){let a=e.advance();t.push({type:"Literal",value:a.value})',
  ],
  [
    "take an escaped backslash in a pattern literally",
    '"()|*?[]".includes(s)?n.push',
    '"()|*?[]\\\\".includes(s)?n.push',
  ],
  ["quote every string in jq's @csv", `return i.includes(",")||i.includes('"')||`, `return !0||`],
  [
    "let jq's .a.b = 1 create .a",
    'case"Field":{if(!Ge(c.name))return a;if(c.base)return o(a,c.base,f=>{',
    'case"Field":{if(!Ge(c.name))return a;r.deletes||(a??={});if(c.base)return o(a,c.base,f=>{r.deletes||(f??={});',
  ],
  [
    "skip comments inside $(…), which may hold a lone quote",
    'else{if(d==="("&&e[s+1]==="("?f++',
    `else{if(d==="#"&&f===0&&/\\s/.test(e[s-1])&&e.includes("\\n",s)){s=e.indexOf("\\n",s);continue}
       if(d==="("&&e[s+1]==="("?f++`,
  ],
  [
    "read [!0-9] and [[:space:]] in the patterns of case and [[",
    'let i=e.indexOf("]",r+1);i!==-1?(n+=e.slice(r,i+1),r=i):n+="\\\\["}else/[\\\\^$.|+(){}]/.test(s)',
    String.raw`let i=/^\[([!^]?)(\]?(?:\[:\w+:\]|\\.|[^\]])*)\]/s.exec(e.slice(r));
      i?.[2]?(n+=(i[1]?"[^":"[")+i[2]+"]",r+=i[0].length-1):n+="\\["}else/[\\^$.|+(){}]/.test(s)`,
  ],
  [
    "let jq assign through pipes and select, and refuse other paths where it would replace the whole value",
    'case"Pipe":{let f=o(a,c.left,d=>d);return o(f,c.right,u)}default:return u(a)}',
    `case"Pipe":return o(a,c.left,d=>o(d,c.right,u));case"Comma":return o(o(a,c.left,u),c.right,u);
     case"Paren":case"Optional":return o(a,c.expr,u);
     default:if(c.name==="select")return ne(a,c.args[0],s).some(Wn)?u(a):a;
       throw new Error("this kind of path cannot be changed here")}`,
  ],
  [
    "let jq's del take the same paths, by marking and sweeping",
    "function JA(e,t,n){",
    `function JA(e,t,n){let gone=Symbol(),sweep=v=>Array.isArray(v)?v.filter(x=>x!==gone).map(sweep):v&&typeof v=="object"
       ?Object.setPrototypeOf(Object.fromEntries(Object.entries(v).flatMap(([k,x])=>x===gone||x===void 0?[]:[[k,sweep(x)]])),null):v===gone?null:v;
       return sweep(YA(e,t,"=",{type:"Literal",value:gone,deletes:!0},n));`,
  ],
]);
