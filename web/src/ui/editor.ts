// `Editor` is the CodeMirror view of the script, with the errors and warnings of its last run marked in it.

import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import type { Line } from "../engine/protocol";
import type { Scene } from "../stored/scene";
import { language, topicAt } from "./language";

const MAX_MARKED_WARNINGS = 50;

export interface EditorActions {
  onChange(script: string): void;
  onHelp(topic: string): void;
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private marks: Diagnostic[] = [];
  private messages = 0;

  constructor(parent: HTMLElement, actions: EditorActions) {
    const askForHelp = ({ state }: EditorView): boolean => {
      actions.onHelp(topicAt(state, state.selection.main.head)?.text ?? "");
      return true;
    };
    this.extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      drawSelection(),
      highlightActiveLine(),
      bracketMatching(),
      closeBrackets(),
      language,
      EditorView.lineWrapping,
      keymap.of([
        { key: "F1", run: askForHelp },
        { key: "Tab", run: acceptCompletion },
        indentWithTab,
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Script. Press Escape and then Tab to leave it." }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) actions.onChange(state.doc.toString());
      }),
    ];
    this.view = new EditorView({ parent });
  }

  /** Shows another script, with a history of its own. */
  open(script: string): void {
    this.view.setState(EditorState.create({ doc: script, extensions: this.extensions }));
  }

  focus(): void {
    this.view.focus();
  }

  clearMarks(): void {
    [this.marks, this.messages] = [[], 0];
    this.view.dispatch(setDiagnostics(this.view.state, []));
  }

  /** Marks the first place in the script that a message names, unless the text has changed since that run began. */
  mark({ type, text }: Line, scene: Scene): void {
    if (type !== "error" && this.messages++ >= MAX_MARKED_WARNINGS) return;
    const { state } = this.view;
    const places = text.split(`${scene.name}:`).slice(1).map((rest) => /^(\d+):(\d+)/.exec(rest));
    const [, row = 0, column = 1] = places.find((place) => place !== null)?.map(Number) ?? [];
    const isCurrent = state.doc.eq(state.toText(scene.script));
    if (row < 1 || row > state.doc.lines || !isCurrent) return;
    const line = state.doc.line(row);
    // The engine counts characters, and the editor counts UTF-16 code units.
    const from = line.from + [...line.text].slice(0, column - 1).join("").length;
    const to = Math.min(Math.max(state.wordAt(from)?.to ?? 0, from + 1), line.to);
    const message = (text.split("\n")[0] ?? "").replace(`${scene.name}:${row}:${column}: `, "");
    this.marks.push({ from, to, message, severity: type === "error" ? "error" : "warning" });
    const effects = type === "error" ? EditorView.scrollIntoView(from) : [];
    this.view.dispatch(setDiagnostics(state, [...this.marks]), { effects });
  }
}
