"""Has LLVM optimise and emit a kernel once, as a whole.

Left to itself, numba does both for each rule, together with all that the rule calls, though only a kernel's copy ever
runs. These pipelines change that for our own functions alone. They lean on numba's private parts, so they serve only
up to the release that they were checked with. A later one compiles more slowly, and plays the same.
"""

from typing import Any

import llvmlite.binding
import numba
from llvmlite.binding import Linkage
from numba.core import codegen, compiler

_NEWEST_CHECKED = (0, 68)


class _RuleLibrary(codegen.JITCodeLibrary):
    """Keeps a rule's code for its callers to link, and emits only the variables that numba then looks for."""

    def _optimize_final_module(self) -> None:
        whole: Any = self._final_module
        for function in self.get_defined_functions():
            if function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr  # several of a kernel's rules may bring the same one
        variables = [str(one) for one in whole.global_variables if one.linkage == Linkage.common]
        self._shared_module = whole
        self._final_module = llvmlite.binding.parse_assembly("\n".join(variables))


class _KernelLibrary(codegen.JITCodeLibrary):
    """Tells LLVM that nothing else calls a kernel's rules, so that it may inline them and drop their arguments."""

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


def _options(library_class: type) -> dict[str, Any]:
    class Pipeline(compiler.Compiler):
        def define_pipelines(self) -> Any:
            state = self.state
            state.library = library_class(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
            return super().define_pipelines()

    if numba.version_info.short > _NEWEST_CHECKED:
        return {}
    return {"pipeline_class": Pipeline}


FOR_RULES = _options(_RuleLibrary)
FOR_KERNELS = _options(_KernelLibrary)
