// The parts of Pyodide's Emscripten module that we use, which its own types leave out.

export interface FileNode {
  contents: Record<string, FileNode>;
  mode: number;
  usedBytes: number;
  node_ops: {
    lookup(parent: FileNode, name: string): FileNode;
    readdir(node: FileNode): string[];
  };
}

export interface Stream {
  fd: number;
  path: string;
  flags: number;
  position: number;
}

export interface FileSystem {
  lookupPath(path: string): { node: FileNode };
  filesystems: {
    MEMFS: { createNode(parent: FileNode, name: string, mode: number, device: 0): FileNode };
  };
  streams: (Stream | null)[];
  open(path: string, flags: number): Stream;
  dupStream(stream: Stream, fd: number): Stream;
  close(stream: Stream): void;
}

/** The calls that py/varinf_site/runtime/linker.py makes the dynamic linker send through us. */
export interface LinkerHooks {
  /** Load a shared library for `dlopen`. */
  open(path: string, flags: LinkFlags, handle: number): boolean;
  /** Find room in memory for a library's data. */
  reserve(size: number): number;
  /** Give a library's function a place in the function table, for `dlsym`. */
  expose(path: string, symbol: string): number;
  /** Whether a library is loaded without running its start-up code. */
  replaying: boolean;
}

export interface LinkFlags {
  global: boolean;
  nodelete: boolean;
}

type Libraries = Record<string, { exports: Record<string, unknown> } | undefined>;

export interface Emscripten {
  HEAPU8: Uint8Array<ArrayBuffer>;
  FS: FileSystem;
  LDSO: { loadedLibsByName: Libraries; loadedLibsByHandle: Libraries };
  API: {
    /** The JavaScript objects that Python refers to. Throws unless all are Pyodide's own. */
    serializeHiwireState(): object;
    restoreSnapshot(): object;
  };
  wasmTable: WebAssembly.Table;
  freeTableIndexes: number[];
  loadDynamicLibrary(
    path: string,
    flags: LinkFlags,
    scope: object | null,
    handle?: number,
  ): boolean;
  addFunction(exported: unknown): number;
  growMemory(size: number): void;
  _calloc(size: number, count: number): number;
  _sbrk(increment: 0): number;
  ___stack_low: number;
  ___stack_high: number;
}
