// The worker's packs. Each is decompressed when a file in it is first read.

import { ZSTDDecoder } from "zstddec";
import { type Bytes, type FromWorker, sizeOf } from "./protocol.ts";
import type { Folder, Volume } from "./volume.ts";

// The worker removes this name before it runs the reader's code.
const Request = XMLHttpRequest;

export class Packs {
  readonly unpacked = new Map<string, Bytes>();
  private readonly packed = new Map<string, Bytes>();
  private readonly awaited = new Map<string, () => void>();
  private readonly zstd = new ZSTDDecoder();
  private url = "";

  constructor(private readonly post: (message: FromWorker) => void) {}

  async open(url: string): Promise<void> {
    this.url = url;
    await this.zstd.init();
  }

  receive(pack: string, bytes: Bytes): void {
    if (this.unpacked.has(pack)) return;
    this.packed.set(pack, bytes);
    this.awaited.get(pack)?.();
  }

  /** For the packs that are read whole, once, at the start. */
  async take(pack: string): Promise<Bytes> {
    if (!this.packed.has(pack)) await new Promise<void>((come) => this.awaited.set(pack, come));
    const bytes = this.unpack(pack);
    this.unpacked.delete(pack);
    return bytes;
  }

  async volume(index: string): Promise<Volume> {
    const text = new TextDecoder().decode(await this.take(index));
    const { packs, files }: { packs: string[]; files: Folder } = JSON.parse(text);
    return {
      files,
      read: ([pack, at, size]) => this.unpack(packs[pack] as string).subarray(at, at + size),
    };
  }

  private unpack(pack: string): Bytes {
    try {
      const bytes =
        this.unpacked.get(pack) ??
        (this.packed.has(pack) ? this.decode(this.packed.get(pack)) : this.fetchNow(pack)) ??
        // The query gets past a damaged copy in any cache.
        this.fetchNow(pack, `?${Date.now()}`);
      if (!bytes) throw new Error("damaged");
      this.packed.delete(pack);
      this.unpacked.set(pack, bytes);
      return bytes;
    } catch (error) {
      this.post({ broken: pack });
      throw error;
    }
  }

  /** The decoder reports a wrong checksum, like any other damage, by returning nothing. */
  private decode(bytes?: Bytes): Bytes | undefined {
    const decoded = bytes?.length ? (this.zstd.decode(bytes) as Bytes) : undefined;
    return decoded?.length ? decoded : undefined;
  }

  /** Python is in the middle of reading a file and cannot yield, so this request has to block. */
  private fetchNow(pack: string, query = ""): Bytes | undefined {
    this.post({ fetching: pack });
    const request = new Request();
    request.open("GET", this.url + pack + query, false);
    request.responseType = "arraybuffer";
    request.timeout = 30_000 + sizeOf(pack) / 20;
    request.send();
    if (request.status !== 200) throw new Error(`${request.status}`);
    const bytes = new Uint8Array(request.response);
    const decoded = this.decode(bytes);
    if (decoded) this.post({ fetched: pack, bytes });
    return decoded;
  }
}
