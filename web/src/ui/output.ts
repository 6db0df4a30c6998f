// `Output` shows what a scene prints, and `connectPrompt` runs the lines that are typed under it.

import { isIncomplete } from "../../generated/engine.js";
import { MAX_LINES, type Line } from "../engine/protocol";
import { byId, make } from "./dom";

/** Laying out more text than this at once would make the page stutter. */
const MAX_CHARACTERS = 200_000;
const REFRESH_MILLISECONDS = 100;

type Entry = Line | { type: "input"; text: string };

export class Output {
  private readonly log = byId("output");
  private readonly alert = byId("alert");
  private pending: Entry[] = [];
  private characters = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  add(entries: Entry[]): void {
    this.pending = this.pending.concat(entries).slice(-MAX_LINES);
    this.timer ??= setTimeout(() => this.refresh(), this.log.childElementCount > 100 ? REFRESH_MILLISECONDS : 0);
  }

  /** Keeps one message in sight, however much is printed after it. */
  showAlert(text: string): void {
    this.alert.textContent = text;
  }

  clear(): void {
    [this.pending, this.characters] = [[], 0];
    this.log.replaceChildren();
    this.showAlert("");
  }

  private refresh(): void {
    const { log } = this;
    const followsEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30 || this.pending.some(({ type }) => type === "input");
    for (const { type, text } of this.pending) {
      const shown = type === "warning" || type === "error" ? `${type}: ${text}` : text;
      log.append(make("div", { className: type }, shown));
      this.characters += shown.length;
    }
    while (log.firstChild && (log.childElementCount > MAX_LINES || this.characters > MAX_CHARACTERS)) {
      this.characters -= log.firstChild.textContent?.length ?? 0;
      log.firstChild.remove();
    }
    [this.pending, this.timer] = [[], undefined];
    if (followsEnd) log.scrollTop = log.scrollHeight;
  }
}

export function connectPrompt(output: Output, evaluate: (code: string) => void): void {
  const prompt = byId<HTMLTextAreaElement>("prompt");
  const history: string[] = [];
  let place = 0;
  const fill = (text: string): void => {
    prompt.value = text;
    prompt.rows = Math.min(text.split("\n").length, 6);
  };
  prompt.oninput = () => (prompt.rows = Math.min(prompt.value.split("\n").length, 6));
  prompt.onkeydown = (event) => {
    const code = prompt.value;
    const isRecalling = code === "" || code === history[place];
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing && code.trim() !== "" && !isIncomplete(code)) {
      place = history.push(code);
      output.add([{ type: "input", text: code }]);
      evaluate(code);
      fill("");
    } else if (isRecalling && (event.key === "ArrowUp" || event.key === "ArrowDown")) {
      place = Math.min(Math.max(place + (event.key === "ArrowUp" ? -1 : 1), 0), history.length);
      fill(history[place] ?? "");
    } else {
      return;
    }
    event.preventDefault();
  };
}
