// The buttons under the picture, the sliders, and the list of files that the script has written.

import type { Player } from "../engine/player";
import type { Slider, Status } from "../engine/protocol";
import { byId, make, refill } from "./dom";

export function connectControls(player: Player): void {
  byId("pause").onclick = () => {
    if (player.status) player.send({ type: "pause", isPaused: !player.status.isPaused });
    else player.restart();
  };
  byId("step").onclick = () => player.send({ type: "step" });
  byId("restart").onclick = () => player.restart();
  byId("stop").onclick = () => player.stop();
  byId("continue").onclick = () => player.send({ type: "continue" });
  byId("film").onclick = () => player.send({ type: "recordFilm", isRecording: !player.status?.isRecording });
}

function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function showControls(player: Player, status: Status | undefined, isStarting: boolean): void {
  setText("pause", status && !status.isPaused ? "Pause" : "Play");
  setText("film", status?.isRecording ? "Save GIF" : "Record GIF");
  setText("clock", isStarting ? "Running…" : status ? `${status.time.toFixed(2)} s · frame ${status.frames}` : "Stopped");
  byId("film").classList.toggle("recording", status?.isRecording === true);
  byId("continue").hidden = !status?.canContinue;
  for (const id of ["step", "film", "save-picture"]) byId<HTMLButtonElement>(id).disabled = !status;
  byId<HTMLButtonElement>("stop").disabled = !status && !isStarting;
  byId<HTMLButtonElement>("save-traces").disabled = !status?.hasTraces;
  if (status) showSliders(player, status.sliders);
  const written = status?.written ?? [];
  const saveButton = (path: string): Node =>
    make("button", { className: "chip", onclick: () => player.send({ type: "saveFile", path }) }, `Save ${path}`);
  refill(byId("written"), written, () => written.map(saveButton));
}

export function clearSliders(): void {
  refill(byId("sliders"), [], () => []);
}

function showSliders(player: Player, sliders: Slider[]): void {
  const container = byId("sliders");
  const shape = sliders.map(({ name, min, max, isWhole }) => [name, min, max, isWhole]);
  refill(container, shape, () => sliders.map((slider) => sliderRow(player, slider)));
  container.querySelectorAll("input").forEach((input, index) => {
    const value = String(sliders[index]?.value);
    // The engine's answer lags behind the hand, so a slider follows it only when it has changed.
    if (input.dataset.reported === value) return;
    input.dataset.reported = value;
    if (!input.matches(":active")) input.value = value;
    input.nextElementSibling?.replaceChildren(String(Number(Number(value).toPrecision(6))));
  });
}

function sliderRow(player: Player, { name, min, max, isWhole }: Slider): HTMLElement {
  // As in the window, the step is a power of ten between a thousandth and a hundredth of the range.
  const step = isWhole ? 1 : Number(`1e${Math.floor(Math.log10(max - min)) - 2}`);
  const input = make("input", { type: "range", min: String(min), max: String(max), step: String(step), ariaLabel: name });
  input.oninput = () => player.send({ type: "slide", name, value: input.valueAsNumber });
  input.onchange = () => {
    if (!player.status?.sliders.some((slider) => slider.name === name && slider.isLive)) player.restart();
  };
  return make("label", {}, make("span", {}, name), input, make("span", { className: "value" }));
}
