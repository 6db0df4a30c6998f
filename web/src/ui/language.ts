// Highlighting, completion and help in CodeMirror. The engine answers each question from its own table of words.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { indentService, indentUnit } from "@codemirror/language";
import { EditorState, StateField, type Extension, type Text } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, type DecorationSet, type Tooltip } from "@codemirror/view";
import { complete, help, highlight } from "../../generated/engine.js";
import { make } from "./dom";

/** The whole text is read again at each key, so a longer one is left plain. */
const MAX_HIGHLIGHTED_LENGTH = 100_000;
const INDENT = 4;

interface Completions {
  typed: number;
  options: { label: string; parameters: string | null }[];
}

function decorate(text: Text): DecorationSet {
  if (text.length > MAX_HIGHLIGHTED_LENGTH) return Decoration.none;
  const spans = JSON.parse(highlight(text.toString())) as [number, number, string][];
  return Decoration.set(spans.map(([from, to, kind]) => Decoration.mark({ class: `token-${kind}`, kind }).range(from, to)));
}

const highlighting = StateField.define<DecorationSet>({
  create: (state) => decorate(state.doc),
  update: (old, change) => (change.docChanged ? decorate(change.newDoc) : old),
  provide: (field) => EditorView.decorations.from(field),
});

/** The kind of the highlighted token that ends at or runs through a position. */
function kindBefore(state: EditorState, position: number): string | undefined {
  let found: string | undefined;
  state.field(highlighting).between(position, position, (from, _, { spec }) => {
    if (from < position) found = (spec as { kind: string }).kind;
  });
  return found;
}

function helpBox(topic: string): HTMLElement {
  return make("pre", { className: "help" }, help(topic));
}

function completions(context: CompletionContext): CompletionResult | null {
  const { state, pos } = context;
  const isInProse = ["comment", "text", "number"].includes(kindBefore(state, pos) ?? "");
  if (isInProse || !(context.explicit || context.matchBefore(/[\w.]$/))) return null;
  const line = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const { typed, options } = JSON.parse(complete(line, state.sliceDoc(0, MAX_HIGHLIGHTED_LENGTH))) as Completions;
  return {
    from: pos - typed,
    options: options.map(({ label, parameters }) => ({
      label,
      detail: parameters === null ? undefined : `(${parameters}`,
      info: parameters === null ? undefined : () => helpBox(label),
    })),
  };
}

/** The word at a position, with the words beside it if they form a phrase such as `limit speed vol`. */
export function topicAt(state: EditorState, position: number): { from: number; to: number; text: string } | undefined {
  const word = state.wordAt(position);
  if (!word) return undefined;
  let { from, to } = word;
  const line = state.doc.lineAt(position);
  for (const { 0: phrase, index } of line.text.matchAll(/\b\w+(?: \w+)+/g)) {
    const [start, end] = [line.from + index, line.from + index + phrase.length];
    const isPhrase = start <= from && to <= end && [start + 1, end].every((at) => kindBefore(state, at) === "word");
    if (isPhrase) [from, to] = [start, end];
  }
  return { from, to, text: state.sliceDoc(from, to) };
}

function helpOnHover({ state }: EditorView, position: number): Tooltip | null {
  const topic = topicAt(state, position);
  if (!topic) return null;
  const kind = kindBefore(state, topic.to);
  const isProperty = kind === undefined && state.sliceDoc(topic.from - 1, topic.from) === ".";
  if (kind !== "word" && !isProperty) return null;
  return { pos: topic.from, end: topic.to, create: () => ({ dom: helpBox(topic.text) }) };
}

/** Indents a line as the one above it, one step further after an opening bracket, and one step less for a closing one. */
const indentation = indentService.of((context, position) => {
  const above = context.lineAt(Math.max(position - (context.simulatedBreak === position ? 0 : 1), 0), -1);
  const opens = /[{[(]\s*$/.test(above.text);
  const closes = /^\s*[}\])]/.test(context.textAfterPos(position));
  return Math.max(context.lineIndent(above.from, -1) + INDENT * (Number(opens) - Number(closes)), 0);
});

export const language: Extension = [
  highlighting,
  indentation,
  indentUnit.of(" ".repeat(INDENT)),
  EditorState.languageData.of(() => [{ commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"', "`"] } }]),
  autocompletion({ override: [completions], icons: false }),
  hoverTooltip(helpOnHover, { hoverTime: 500 }),
];
