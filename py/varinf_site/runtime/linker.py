"""Changes Pyodide's loader, `pyodide.asm.mjs`: mends slow spots, and adds hooks for snapshots."""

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
