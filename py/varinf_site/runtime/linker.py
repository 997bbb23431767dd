"""Changes Pyodide's loader, `pyodide.asm.mjs`: mends slow spots, and adds hooks for snapshots."""

from collections.abc import Iterator

from varinf_site.problems import Problem

NOTICE = "// Pyodide's loader (MPL-2.0), changed by varinf: see py/varinf_site/runtime/linker.py.\n"

_READ_COPY = (
    "var data=HEAPU32[handle+28>>>2>>>0];var dataSize=HEAPU32[handle+32>>>2>>>0];"
    "if(data&&dataSize){var libData=HEAP8.slice(data,data+dataSize);"
)

MENDS = {
    # After each library the linker looks for unresolved symbols among all that it has ever seen.
    # Only those added since the last look can be unresolved, so keep a list of them.
    "var GOT={};": "var GOT={},unresolvedGOT=new Map;",
    "mutable:true},-1)}if(!weakImports.has(symName))": (
        "mutable:true},-1);unresolvedGOT.set(symName,rtn)}if(!weakImports.has(symName))"
    ),
    "for(var[symName,entry]of Object.entries(GOT)){if(entry.value==-1){": (
        "for(var[symName,entry]of unresolvedGOT){"
        "if(entry.value!=-1){unresolvedGOT.delete(symName)}else{"
    ),
    # It finds out whether a global is immutable by catching an exception, for each one exported.
    # `check_exports` proves that every one is.
    "{try{val.value=val.value}catch{return true}}": "{return true}",
    # It compiles a wrapper for each JavaScript function, where one for each signature will do.
    "var module=new WebAssembly.Module(bytes);": (
        "var module=convertJsFunctionToWasm[sig]??=new WebAssembly.Module(bytes);"
    ),
    # `dlopen` copies a library's file into Python's memory, and would keep it there for good.
    _READ_COPY: _READ_COPY + "_free(data);HEAPU32[handle+28>>>2>>>0]=0;",
    # This reads every package's metadata, for a package manager that is never used.
    ",API.package_loader.init_loaded_packages()": "",
}

# `Module.linker` is in web/runtime/links.ts.
HOOKS = {
    "try{return loadDynamicLibrary(filename,combinedFlags,localScope,handle)}": (
        "try{return Module.linker.open(filename,combinedFlags,handle)}"
    ),
    "alignMemory(getMemory(": "alignMemory(Module.linker.reserve(",
    "result=addFunction(result,result.sig);": "result=Module.linker.expose(lib.name,symbol);",
    "var applyRelocs=": "if(Module.linker.replaying)return moduleExports;var applyRelocs=",
}


def replace_once(text: str, patches: dict[str, str], what: str) -> str:
    """Apply each patch, refusing one that does not match exactly once."""
    for old, new in patches.items():
        if (count := text.count(old)) != 1:
            raise Problem(
                f"{what} is not the pinned version: `{old}` occurs {count} times, not once."
            )
        text = text.replace(old, new)
    return text


def patched(loader: str) -> str:
    return NOTICE + replace_once(loader, MENDS | HOOKS, "Pyodide's loader")


def check_exports(name: str, wasm: bytes) -> None:
    """Refuse a shared library that exports a mutable global, which the patch would misplace."""
    if exported := mutable_exports(wasm):
        raise Problem(
            f"{name} exports the mutable global {exported[0]}; the linker cannot load it."
        )


def mutable_exports(wasm: bytes) -> list[str]:
    """The names of a module's exported globals that are mutable, read from its binary format."""
    mutable: list[bool] = []
    for section, reader in _sections(wasm):
        if section == 2:
            for _ in range(reader.number()):
                reader.name(), reader.name()
                mutable += reader.imported_global()
        elif section == 6:
            mutable += [reader.defined_global() for _ in range(reader.number())]
        elif section == 7:
            exports = [
                (reader.name(), reader.number(), reader.number()) for _ in range(reader.number())
            ]
            return [name for name, kind, index in exports if kind == 3 and mutable[index]]
    return []


class _Reader:
    def __init__(self, data: bytes, at: int) -> None:
        self.data, self.at = data, at

    def number(self) -> int:
        """An unsigned LEB128 integer. The format's one-byte codes also read as these."""
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    def name(self) -> str:
        length = self.number()
        self.at += length
        return self.data[self.at - length : self.at].decode()

    def imported_global(self) -> list[bool]:
        """Read one import. For a global, return whether it is mutable; otherwise nothing."""
        kind, first = self.number(), self.number()
        if kind == 3:
            return [bool(self.number())]
        if kind in (1, 2):  # a table or a memory, with one limit or two
            flags = self.number() if kind == 1 else first
            for _ in range(1 + flags % 2):
                self.number()
        if kind == 4:  # an exception tag, with its type
            self.number()
        return []

    def defined_global(self) -> bool:
        _type, mutable, opcode, _value, end = (self.number() for _ in range(5))
        if (opcode, end) != (0x41, 0x0B):
            raise Problem("A shared library has a global that is not a 32-bit constant.")
        return bool(mutable)


def _sections(wasm: bytes) -> Iterator[tuple[int, _Reader]]:
    reader = _Reader(wasm, 8)
    while reader.at < len(wasm):
        section, size = reader.number(), reader.number()
        yield section, _Reader(wasm, reader.at)
        reader.at += size
