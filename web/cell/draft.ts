// Keeps what a reader typed in one block, through resets, new editions, other tabs and shared links.

import { button } from "../dom.ts";
import { t } from "../messages.ts";
import type { Notices } from "../notices.ts";
import { setAside, type Work } from "../work/format.ts";
import * as store from "../work/store.ts";
import type { Editor } from "./editor.ts";

export class Draft {
  private editor!: Editor;
  private showPassed!: (passed: boolean) => void;
  /** While shared code is on show, nothing is saved. */
  private visiting = false;

  private constructor(
    private readonly id: string,
    private readonly published: string,
    private readonly notices: Notices,
    private work: Work,
  ) {}

  static async load(id: string, published: string, notices: Notices): Promise<Draft> {
    return new Draft(id, published, notices, await store.read(id));
  }

  get code(): string {
    return this.work.code ?? this.published;
  }

  attach(editor: Editor, showPassed: (passed: boolean) => void): void {
    [this.editor, this.showPassed] = [editor, showPassed];
    store.onChangeElsewhere(this.id, (work) => this.adopt(work));
    this.refresh();
  }

  edit(code: string): void {
    this.notices.toggle(
      "unkept",
      this.visiting,
      t("Edits to shared code are saved only if you press Keep as mine."),
    );
    if (this.visiting) return;
    const base = this.work.base ?? this.published;
    this.save(code === this.published ? { code: undefined, base: undefined } : { code, base });
  }

  pass(): void {
    if (!this.visiting) this.save({ passed: true });
  }

  reset(): void {
    if (this.visiting) this.leave();
    else this.swapIn(this.published);
  }

  visit(code: string): void {
    this.visiting = true;
    this.editor.restart(code);
    this.refresh();
    const keep = () => {
      const shared = this.editor.text;
      this.leave();
      this.swapIn(shared);
    };
    this.notices.show(
      "shared",
      t(
        "This is shared code from a link, not the lesson's. Read it before you run it. Your own work is untouched.",
      ),
      button("leave-shared", t("Back to my version"), () => this.leave()),
      button("keep-shared", t("Keep as mine"), keep),
    );
  }

  private leave(): void {
    this.visiting = false;
    history.replaceState(null, "", location.pathname + location.search);
    this.notices.clear("shared", "unkept");
    this.editor.restart(this.code);
    this.refresh();
  }

  /** Put other code in the editor, and set aside the reader's own. */
  private swapIn(code: string, earlier = setAside(this.work.earlier, this.work.code)): void {
    if (code === this.code) return;
    const own = code !== this.published;
    this.editor.replace(code);
    this.save({ code: own ? code : undefined, base: own ? this.published : undefined, earlier });
  }

  /** What it replaces goes to the back of the queue, so pressing again reaches every version. */
  private undo(): void {
    const { code, earlier: [newest = this.code, ...older] = [] } = this.work;
    if (newest === this.code) this.save({ earlier: older });
    else this.swapIn(newest, code === undefined ? older : [...older, code]);
  }

  private adopt(work: Work): void {
    const before = this.code;
    this.work = work;
    if (!this.visiting && this.code !== before) {
      this.editor.replace(this.code);
      this.notices.show(
        "elsewhere",
        t("This code was changed in another tab. Ctrl+Z in the editor brings back what was here."),
      );
    }
    this.refresh();
  }

  private async save(change: Work): Promise<void> {
    const seen = this.work.code;
    this.work = { ...this.work, ...change };
    this.notices.clear("elsewhere");
    this.refresh();
    let displaced: string | undefined;
    const saved = await store.change(this.id, (stored) => {
      // Another tab wrote since this one last heard, so its code is set aside, not written over.
      if ("code" in change && stored.code !== seen) displaced = stored.code;
      const revised = { ...stored, ...change };
      return { ...revised, earlier: setAside(revised.earlier, displaced) };
    });
    if (displaced) {
      this.work.earlier = setAside(this.work.earlier, displaced);
      this.refresh();
    }
    if (saved) this.notices.clear("unsaved");
    else
      this.notices.show(
        "unsaved",
        t(
          "Your edits cannot be saved: this browser's storage is blocked or full. Copy what you want to keep.",
        ),
      );
  }

  private refresh(): void {
    const { base, earlier = [], passed } = this.work;
    this.showPassed(Boolean(passed));
    this.notices.toggle(
      "earlier",
      !this.visiting && earlier.length > 0,
      t("Your earlier code is kept."),
      button("undo", t("Undo: bring it back"), () => this.undo()),
      button("forget", t("Discard it"), () => this.save({ earlier: this.work.earlier?.slice(1) })),
    );
    this.notices.toggle(
      "edition",
      !this.visiting && this.code !== this.published && base !== this.published,
      t("The lesson has a new version of this code since you edited it. This is your edit."),
      button("update", t("Use the new version"), () => this.swapIn(this.published)),
      button("keep", t("Keep mine"), () => this.save({ base: this.published })),
    );
  }
}
