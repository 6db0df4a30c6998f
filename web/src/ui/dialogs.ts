// The three dialogs: Open, Reference and Share.

import { help } from "../../generated/engine.js";
import type { Player } from "../engine/player";
import { deleteDraft, listDrafts, type Draft } from "../stored/drafts";
import { toFragment } from "../stored/link";
import { pageWith } from "../stored/page";
import { stemOf, type Scene } from "../stored/scene";
import { byId, download, make, messageOf } from "./dom";

/** Some mail and chat programs cut a link that is longer than this. */
const SAFE_LINK_LENGTH = 8000;

function show(id: string): void {
  byId<HTMLDialogElement>(id).showModal();
}

export function connectDialogs(player: Player, currentScene: () => Scene): void {
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.onclick = ({ target }) => {
      const closes = target instanceof Element && target.closest(".close, a[href^='#']:not(#reference-text a)");
      if (target === dialog || closes) dialog.close();
    };
  }
  byId("open").onclick = () => {
    showDrafts();
    show("open-dialog");
  };
  byId("examples").append(...Object.entries(EXAMPLES).map(([name, script]) => exampleLink(name, script)));
  byId("reference").onclick = () => showReference("");
  byId("topic").oninput = showTopic;
  byId("share").onclick = () => {
    show("share-dialog");
    void showLink(currentScene());
  };
  byId("copy-link").onclick = () => void copyLink();
  byId("save-page").onclick = () => download(`${stemOf(currentScene())}.html`, pageWith(currentScene()));
  byId("save-script").onclick = () => download(`${stemOf(currentScene())}.rhai`, currentScene().script);
  byId("save-picture").onclick = () => player.send({ type: "savePicture" });
  byId("save-traces").onclick = () => player.send({ type: "saveTraces" });
}

function exampleLink(name: string, script: string): Node {
  const firstSentence = /^\/\/ (.*?\.)(\s|$)/.exec(script)?.[1] ?? "";
  return make("a", { href: `#example=${name}` }, make("strong", {}, name.replaceAll("_", " ")), make("span", {}, firstSentence));
}

function showDrafts(): void {
  const row = ({ id, name, savedAt }: Draft): Node => {
    const time = new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = (): void => {
      if (confirm(`Delete ${name}? This cannot be undone.`)) void deleteDraft(id).finally(showDrafts);
    };
    const link = make("a", { href: `#draft=${id}` }, make("strong", {}, name), make("span", {}, time));
    return make("div", { className: "draft" }, link, make("button", { ariaLabel: `Delete ${name}`, onclick: remove }, "×"));
  };
  const blank = make("a", { href: "#new" }, make("strong", {}, "New scene"), make("span", {}, "A few balls to start from."));
  byId("drafts").replaceChildren(blank, ...listDrafts().map(row));
}

export function showReference(topic: string): void {
  const text = byId("reference-text");
  if (!text.hasChildNodes()) text.innerHTML = REFERENCE;
  byId<HTMLInputElement>("topic").value = topic;
  showTopic();
  show("reference-dialog");
}

function showTopic(): void {
  const topic = byId<HTMLInputElement>("topic").value.trim();
  byId("topic-help").textContent = topic && help(topic);
  byId("reference-text").hidden = topic !== "";
}

async function showLink(scene: Scene): Promise<void> {
  const [field, note] = [byId<HTMLInputElement>("link"), byId("link-note")];
  try {
    field.value = `${location.href.replace(/#.*/, "")}#${await toFragment(scene)}`;
    if (location.protocol === "file:") note.textContent = "This page is a file, so its link works only on this computer. Send the page instead.";
    else if (field.value.length > SAFE_LINK_LENGTH) note.textContent = "Some programs cut a link as long as this. The page is safer to send.";
    else note.textContent = "The scene is in the link itself. Nothing is uploaded.";
  } catch (cause) {
    field.value = "";
    note.textContent = `There is no link, since ${messageOf(cause)}. Send the page instead.`;
  }
  byId<HTMLButtonElement>("copy-link").disabled = field.value === "";
  byId("copy-link").textContent = "Copy";
}

async function copyLink(): Promise<void> {
  const field = byId<HTMLInputElement>("link");
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    byId("copy-link").textContent = "Copied";
  } catch {
    byId("link-note").textContent = "This browser does not let the page copy. The link is selected: press Ctrl-C.";
  }
}
