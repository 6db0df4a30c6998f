// `Workspace` holds the scene that is being edited. An example or a link becomes a draft of its own at its first change,
// so opening one never touches saved work.

import { hasDraft, listDrafts, loadDraft, newDraftId, saveFiles, saveText, watchOtherTabs } from "./stored/drafts";
import { fromFragment, isLink } from "./stored/link";
import { embeddedScene } from "./stored/page";
import { newScene, type Scene, type SceneFile } from "./stored/scene";
import { messageOf } from "./ui/dom";

const FIRST_SCRIPT = `// Press Ctrl-Enter to run.
// Drag the balls, or drag the ground to look around.

ground();
gravity(9.81);

let bounce = param("bounce", 0.8, #{ min: 0, max: 1 });
let colors = ["tomato", "orange", "gold", "seagreen", "royalblue"];

for i in 0..5 {
    ball(0.25, #{
        mass: 1,
        position: [0.7 * i - 1.4, 1 + 0.3 * i, 0],
        color: colors[i],
        bounce: bounce,
    });
}

yes dynamic;
interaction;
`;

export class Workspace {
  scene = newScene("scene.rhai", FIRST_SCRIPT);
  private draftId: string | undefined;
  private savedFiles: SceneFile[] | undefined;
  private isSaved = true;

  constructor(private readonly showSaveError: (message: string) => void) {
    // Two tabs must not write over each other, so this one carries on in a draft of its own.
    watchOtherTabs((id) => {
      if (id === this.draftId) this.draftId = undefined;
    });
    addEventListener("beforeunload", (event) => {
      if (!this.isSaved) event.preventDefault();
    });
  }

  /** Opens what the address names. With no fragment, that is the page's own scene or else the latest draft. */
  async openAddress(): Promise<void> {
    const fragment = location.hash.slice(1);
    const address = new URLSearchParams(fragment);
    const [example, own] = [address.get("example"), embeddedScene()];
    const draftId = address.get("draft") ?? (fragment || own ? undefined : listDrafts()[0]?.id);
    if (isLink(fragment)) this.open(await fromFragment(fragment));
    else if (draftId !== undefined) this.open(await loadDraft(draftId), draftId);
    else if (example !== null) this.open(exampleScene(example));
    else this.open(own && !address.has("new") ? own : newScene("scene.rhai", FIRST_SCRIPT));
  }

  open(scene: Scene, draftId?: string): void {
    if (!this.isSaved && !confirm("This browser has not saved your changes. Discard them?")) return;
    [this.scene, this.draftId, this.savedFiles, this.isSaved] = [scene, draftId, scene.files, true];
  }

  /** Applies a change, and saves the result. */
  change(change: Partial<Scene>): void {
    this.scene = { ...this.scene, ...change };
    this.save().then(
      () => this.showSaveError(""),
      (cause) => this.showSaveError(`This browser cannot save your work (${messageOf(cause)}). Use Share to keep it.`),
    );
  }

  private async save(): Promise<void> {
    const { scene } = this;
    this.isSaved = false;
    // The user may have deleted the draft that is open.
    if (this.draftId === undefined || !hasDraft(this.draftId)) [this.draftId, this.savedFiles] = [newDraftId(), undefined];
    const id = this.draftId;
    saveText(id, scene);
    if (location.hash !== `#draft=${id}`) history.replaceState(null, "", `#draft=${id}`);
    if (scene.files.length > 0 && scene.files !== this.savedFiles) await saveFiles(id, scene.files);
    if (id === this.draftId) this.savedFiles = scene.files;
    if (scene === this.scene) this.isSaved = true;
  }
}

function exampleScene(name: string): Scene {
  const script = Object.hasOwn(EXAMPLES, name) ? EXAMPLES[name] : undefined;
  if (script === undefined) throw new Error(`there is no example “${name}”`);
  return newScene(`${name}.rhai`, script);
}
