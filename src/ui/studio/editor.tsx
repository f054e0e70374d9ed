import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { type EditorState, type Extension, StateEffect } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Finding } from "../../index.ts";
import type { OpenFile } from "./open-draft.ts";

const LANGUAGES: [RegExp, () => Promise<Extension>][] = [
  [/\.py$/, async () => [(await import("@codemirror/lang-python")).python(), indentUnit.of("    ")]],
  [
    /\.[cm]?[jt]s$/,
    async () => (await import("@codemirror/lang-javascript")).javascript({ typescript: true }),
  ],
  [/\.json$/, async () => (await import("@codemirror/lang-json")).json()],
  [/\.ya?ml$/, async () => (await import("@codemirror/lang-yaml")).yaml()],
  [
    /\.md$/i,
    async () => {
      const [{ markdown }, { yamlFrontmatter }] = await Promise.all([
        import("@codemirror/lang-markdown"),
        import("@codemirror/lang-yaml"),
      ]);
      return yamlFrontmatter({ content: markdown() });
    },
  ],
];

interface EditorProps {
  file: OpenFile;
  findings: Finding[] | undefined;
  onEdit(text: string): void;
  onSave(): void;
}

const lineOf = ({ doc }: EditorState, line: number) => doc.line(Math.min(Math.max(line, 1), doc.lines));

export function Editor({ file, findings, onEdit, onSave }: EditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | undefined>(undefined);
  useLayoutEffect(() => {
    const lineEnd = file.text?.includes("\r\n") ? "\r\n" : "\n";
    const save = () => {
      onSave();
      return true;
    };
    const editor = new EditorView({
      parent: parent.current as HTMLElement,
      doc: file.text,
      extensions: [
        lineNumbers(),
        lintGutter(),
        history(),
        indentOnInput(),
        bracketMatching(),
        syntaxHighlighting(classHighlighter),
        keymap.of([{ key: "Mod-s", run: save }, ...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": file.path, tabindex: "0" }),
        EditorView.updateListener.of(
          ({ docChanged, state: { doc } }) => docChanged && onEdit(doc.sliceString(0, doc.length, lineEnd)),
        ),
      ],
    });
    view.current = editor;
    if (file.line) {
      editor.dispatch({ selection: { anchor: lineOf(editor.state, file.line).from }, scrollIntoView: true });
      editor.focus();
    }
    // Without its colours, as when offline, the file can still be edited.
    const colouring = LANGUAGES.find(([ending]) => ending.test(file.path))?.[1]();
    void Promise.allSettled([
      colouring?.then((language) => editor.dispatch({ effects: StateEffect.appendConfig.of(language) })),
    ]);
    return () => editor.destroy();
  }, [file]);
  useLayoutEffect(() => {
    const editor = view.current as EditorView;
    const marks = (findings ?? []).flatMap(({ path, line, severity, message, fix }) => {
      const { from, to } = lineOf(editor.state, line);
      return path === file.path ? { from, to, severity, message: `${message} ${fix}` } : [];
    });
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [file, findings]);
  return <div class="draft-editor" ref={parent} />;
}
