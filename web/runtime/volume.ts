// Puts a volume's files into Emscripten's file system. A folder is filled when Python first looks
// into it, and a file's bytes are asked for when Python first reads it.

import type { FileNode, FileSystem } from "./emscripten.ts";

/** A file is [the number of its pack, its offset there, its size]. */
export type Entry = [pack: number, offset: number, size: number];
export interface Folder {
  [name: string]: Entry | Folder;
}
export interface Volume {
  files: Folder;
  read(entry: Entry, path: string): Uint8Array;
}

// Read-only, as an installed library is, so that no run can change them for the next.
const FOLDER = 0o40555;
const FILE = 0o100444;

/** `hidden` names folders to leave out, by their path within the volume. */
export function mount(
  fs: FileSystem,
  root: string,
  volume: Volume,
  hidden: (path: string) => boolean,
): void {
  const { createNode } = fs.filesystems.MEMFS;

  function fill(parent: FileNode, folder: Folder, prefix: string): void {
    parent.mode = FOLDER;
    for (const [name, entry] of Object.entries(folder)) {
      const path = prefix + name;
      const existing = Object.hasOwn(parent.contents, name) && parent.contents[name];
      if (Array.isArray(entry)) addFile(createNode(parent, name, FILE, 0), entry, path);
      else if (existing) fill(existing, entry, `${path}/`);
      else if (!hidden(path)) addFolder(createNode(parent, name, FOLDER, 0), entry, `${path}/`);
    }
  }

  function addFolder(node: FileNode, folder: Folder, prefix: string): void {
    const ordinary = node.node_ops;
    const open = () => {
      node.node_ops = ordinary;
      fill(node, folder, prefix);
    };
    node.node_ops = {
      ...ordinary,
      lookup(_, name) {
        open();
        const found = Object.hasOwn(node.contents, name) && node.contents[name];
        return found || ordinary.lookup(node, name);
      },
      readdir() {
        open();
        return ordinary.readdir(node);
      },
    };
  }

  function addFile(node: FileNode, entry: Entry, path: string): void {
    let bytes = entry[2] ? undefined : new Uint8Array(0);
    node.usedBytes = entry[2];
    Object.defineProperty(node, "contents", {
      get: () => {
        bytes ??= volume.read(entry, path) as Uint8Array<ArrayBuffer>;
        return bytes;
      },
      set: (written) => {
        bytes = written;
      },
    });
  }

  fill(fs.lookupPath(root).node, volume.files, "");
}
