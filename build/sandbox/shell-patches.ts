import { join } from "node:path";
import { ROOT } from "./cache.ts";
import { type Patch, patchModule } from "./patch.ts";

/** The short names are those of the pinned version. workers/sandbox/shell/just-bash.d.ts has their types. */
const PATCHES: Patch[] = [
  [
    "let the shell extend the interpreter",
    "export{ch as Bash,",
    `export{ia as Interpreter,kl as ExecutionScope,ge as ExitError,or as parse,ow as serialize,th as isolateState,
       Be as expandWord,U4 as expandRedirectTarget,J3 as dispatchBuiltin,Ve as ArithmeticError,xe as Parser,
       je as getVariable,be as setArrayElement,ch as Bash,`,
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
  ["keep bytes that are not UTF-8", "try{return M8.decode(s)}catch{return n}", "return decodeBytes(s)"],
  [
    "allow look-arounds, which RE2 lacks and `!(…)` needs; the page stops a pattern that never ends",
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
    "let `for name; do` keep the arguments apart",
    '(e.state.env.get("@")||"").split(" ").filter(Boolean);else if(t.words.length===0)',
    'Array.from({length:+e.state.env.get("#")},(_,k)=>e.state.env.get(String(k+1)));else if(t.words.length===0)',
  ],
  [
    "indent the lines that nl does not number with spaces alone",
    '" ".repeat(t.width)}$' + "{t.separator}",
    '" ".repeat(t.width+t.separator.length)}',
  ],
  [
    "keep arithmetic as text",
    "function _e(e,t){",
    'function _e(e,t){return{type:"ArithmeticExpression",expression:{type:"ArithNumber",value:t}};',
  ],
  ["calculate that text", "return ji(e,t,n,W4())", "return calculate(e,String(t.value))"],
  [
    "take the text inside (( )) as it is written",
    'this.pos=n+2,this.column=s+2,this.dparenDepth=1,this.makeToken(v.DPAREN_START,"((",n,r,s)',
    String.raw`this.pos=endOfArithmetic(t,n+2),this.column=s+2,this.dparenDepth=1,
      this.line+=t.slice(n,this.pos).split("\n").length-1,{...this.makeToken(v.DPAREN_START,"((",n,r,s),text:t.slice(n+2,this.pos)}`,
  ],
  [
    "use it in a command",
    'let t=this.expect(v.DPAREN_START),n=""',
    "let t=this.expect(v.DPAREN_START),n=t.text",
  ],
  [
    "use it in a loop",
    'e.expect(v.DPAREN_START);let r=null,s=null,i=null,o=["","",""]',
    'let r=null,s=null,i=null,o=(e.expect(v.DPAREN_START).text+";;").split(";")',
  ],
  [
    "expand a subscript as any other text",
    ',s)return n;let i="",o=0;',
    ',s)return n;return expandText(e,n);let i="",o=0;',
  ],
  [
    "add the variables that tell the time",
    "async function je(e,t,n=!0){switch(t){",
    'async function je(e,t,n=!0){switch(t){case"EPOCHSECONDS":return String(Math.floor(Date.now()/1e3));case"EPOCHREALTIME":return(Date.now()/1e3).toFixed(6);',
  ],
  ["calculate the operands of [[", "function Z4(e,t){", "function Z4(e,t){return calculate(e,t);"],
  [
    "compare 64 bits in [, where an empty word is no number",
    "function uc(e){",
    String.raw`function uc(e){let valid=/^\s*[-+]?\d+\s*$/.test(e);return{value:valid?narrow(BigInt(e)):0,valid};`,
  ],
  [
    "match =~ as POSIX does",
    'a=oe(o,i?"i":"").match(n)',
    'a=new Pattern(translate(s,"awk"),i?"si":"s").find(n)??null',
  ],
  [
    "keep the words of a list with a default value apart",
    "return E4(e,t,pO())}",
    `let[part]=t.parts.length===1&&t.parts[0].type==="DoubleQuoted"&&t.parts[0].parts.length===1?t.parts[0].parts:[];
     if(part?.parameter==="@"&&part.operation?.type==="DefaultValue"&&+e.state.env.get("#")>1)
       t={...t,parts:[{type:"DoubleQuoted",parts:[{...part,operation:null}]}]};
     return E4(e,t,pO())}`,
  ],
  // Without the next seven, a loop over an array, or one that fills it, takes quadratic time.
  [
    "share an array with a subshell until one of them changes it",
    "function ln(e){return{kind:e.kind,elements:new Map(e.elements)}}",
    `function ln(e){e.isShared=!0;return{...e}}
     function toChange(a){return a&&Object.assign(a,{elements:a.isShared?new Map(a.elements):a.elements,isShared:!1,end:0})}`,
  ],
  ["copy it to set an element", "let i=Bo(e,t,s),o=String(n);", "let i=toChange(Bo(e,t,s)),o=String(n);"],
  ["copy it to delete one", "_t(e,t)?.elements.delete(", "toChange(_t(e,t))?.elements.delete("],
  [
    "copy it to clear it",
    'Bo(e,t,e.state.associativeArrays?.has(t)?"associative":"indexed").elements.clear()',
    'toChange(Bo(e,t,e.state.associativeArrays?.has(t)?"associative":"indexed")).elements.clear()',
  ],
  ["keep no copy of an array that only grows", "a=_t(e,n),c=a?ln(a):void 0,", "a=_t(e,n),c=a&&!s?ln(a):a,"],
  [
    "remember where it ends",
    'let l=Ee(e,t);if(l.length>0)o=Math.max(...l.map(([c])=>typeof c=="number"?c:0))+1;else{let a=e.state.env.get(t);a!==void 0&&(be(e,t,0,a),e.state.env.delete(t),o=1)}}else s();for(let l=0;l<i.length;l++)be(e,t,o+l,i[l])',
    `o=_t(e,t)?.end||(Dt(e,t).at(-1)??-1)+1;let a=e.state.env.get(t);!o&&a!==void 0&&(be(e,t,0,a),e.state.env.delete(t),o=1)}
     else s();for(let l=0;l<i.length;l++)be(e,t,o+l,i[l]);i.length>0&&(_t(e,t).end=o+i.length)`,
  ],
  [
    "count it without sorting it",
    "let s=r[1],i=Ee(e,s);return i.length>0?String(i.length)",
    "let s=r[1],i=_t(e,s)?.elements.size||Ee(e,s).length;return i>0?String(i)",
  ],
  [
    "say why [ cannot compare",
    'return!o.valid||!l.valid?X("","",2)',
    String.raw`return!o.valid||!l.valid?X("","bash: [: "+(o.valid?i:r)+": integer expression expected\n",2)`,
  ],
];

const source = (name: string) => JSON.stringify(join(ROOT, "workers/sandbox/shell", name));

const IMPORTS = `import { calculate, endOfArithmetic, expandText, narrow } from ${source("arithmetic.ts")};
  import { decode as decodeBytes } from ${source("bytes.ts")};
  import { Pattern, translate } from ${source("programs/regex.ts")};`;

export const shellPatches = patchModule(
  "just-bash/dist/bundle/browser.js",
  PATCHES,
  (code) => IMPORTS + code,
);
