// Puts the page together: the workspace holds the scene, the editor changes it, and the player runs it.

import { embeddedScene } from "./stored/page";
import { loadModule } from "./engine/module";
import { Player } from "./engine/player";
import type { Line } from "./engine/protocol";
import { stemOf, type Scene } from "./stored/scene";
import { clearSliders, connectControls, showControls } from "./ui/controls";
import { connectDialogs, showReference } from "./ui/dialogs";
import { byId, download, messageOf } from "./ui/dom";
import { Editor } from "./ui/editor";
import { connectFileInput, mergeFiles, readUpload, showAttachments, type GivenFile } from "./ui/files";
import { connectPrompt, Output } from "./ui/output";
import { Picture } from "./ui/picture";
import { Workspace } from "./workspace";

class App {
  private readonly output = new Output();
  private readonly nameField = byId<HTMLInputElement>("name");
  private readonly picture: Picture = new Picture((request) => this.player.send(request));
  private readonly workspace = new Workspace((message) => (byId("save-error").textContent = message));
  private readonly editor = new Editor(byId("editor"), {
    onChange: (script) => this.workspace.change({ script }),
    onHelp: showReference,
  });
  private readonly player: Player;

  constructor(module: WebAssembly.Module) {
    this.player = new Player(module, {
      pictureSize: () => this.picture.size(),
      showFrame: (frame) => this.picture.show(frame),
      showStatus: (status, isStarting) => {
        showControls(this.player, status, isStarting);
        this.picture.showKeys(status?.keys ?? []);
      },
      showFallback: (isFallback) => (byId("fallback").hidden = !isFallback),
      showLines: (lines, scene) => this.showLines(lines, scene),
      clearOutput: () => {
        this.output.clear();
        this.editor.clearMarks();
      },
      saveFile: download,
    });
    connectControls(this.player);
    connectDialogs(this.player, () => this.workspace.scene);
    connectPrompt(this.output, (code) => this.player.evaluate(code, this.workspace.scene));
    connectFileInput((files) => {
      this.addFiles(files).catch((cause) => this.output.showAlert(`The files cannot be added: ${messageOf(cause)}.`));
    });
    this.nameField.onchange = () => this.rename();
    byId("run").onclick = () => this.run();
    byId("edit").onclick = () => {
      document.body.classList.remove("viewing");
      this.editor.focus();
    };
    addEventListener("keydown", (event) => this.runOnControlEnter(event), { capture: true });
    addEventListener("hashchange", () => void this.openAddress());
  }

  async openAddress(): Promise<void> {
    try {
      await this.workspace.openAddress();
      this.player.stop();
      this.showScene();
      this.picture.focus();
    } catch (cause) {
      this.showScene();
      this.output.showAlert(`What this address names cannot be opened: ${messageOf(cause)}.`);
    }
  }

  private run(): void {
    this.player.run(this.workspace.scene);
  }

  private runOnControlEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    this.run();
  }

  private showScene(): void {
    this.editor.open(this.workspace.scene.script);
    this.showNameAndFiles();
    clearSliders();
    this.run();
  }

  private showNameAndFiles(): void {
    const { scene } = this.workspace;
    document.title = `${stemOf(scene)} – simrun`;
    this.nameField.value = stemOf(scene);
    showAttachments(scene, (change) => this.changeAndRun(change));
  }

  private rename(): void {
    const stem = this.nameField.value.replace(/\.rhai$|[/\\]/gi, "").trim();
    if (stem !== "") this.workspace.change({ name: `${stem}.rhai` });
    this.showNameAndFiles();
  }

  private changeAndRun(change: Partial<Scene>): void {
    this.workspace.change(change);
    this.showNameAndFiles();
    this.run();
  }

  private async addFiles(given: Promise<GivenFile[]>): Promise<void> {
    const { scene, files } = await readUpload(await given, this.workspace.scene);
    if (!scene) return this.changeAndRun({ files: mergeFiles(this.workspace.scene.files, files) });
    this.workspace.open({ ...scene, files });
    this.workspace.change({});
    this.player.stop();
    this.showScene();
  }

  private showLines(lines: Line[], scene: Scene): void {
    this.output.add(lines);
    // The error of a scene that stands in must not hide the one that the user is mending.
    const keepsAlert = !byId("fallback").hidden;
    for (const line of lines.filter(({ type }) => type !== "print")) {
      this.editor.mark(line, scene);
      if (line.type === "error" && !line.text.startsWith("<prompt>") && !keepsAlert) this.output.showAlert(line.text.split("\n")[0] ?? "");
    }
  }
}

async function start(): Promise<void> {
  document.body.classList.toggle("viewing", embeddedScene() !== undefined && location.hash === "");
  const module = await loadModule();
  await new App(module).openAddress();
}

start().catch((cause) => {
  byId("alert").textContent = `simrun cannot start in this browser: ${messageOf(cause)}`;
});
