"""numba's compiler, less the steps whose work would be thrown away or done again.

The methods replaced here are not published ones, which is why pyproject.toml bounds numba's version.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# How numba's name for a function's entry from Python begins.
_ENTRY = "_ZN7cpython"


class _Library(JITCodeLibrary):
    """A function with no entry from Python is copied into each caller, so only those copies are finished."""

    _final_module: Any

    def _is_only_copied(self) -> bool:
        # Code from the cache comes with an empty module.
        names = [function.name for function in self._final_module.functions if not function.is_declaration]
        return bool(names) and not any(name.startswith(_ENTRY) for name in names)

    def _optimize_functions(self, module: Any) -> None:
        """The entry has no loops, so one round of optimisation, with the whole module, is enough."""
        if module.name == "wrapper":
            module.data_layout = self.codegen._data_layout
        else:
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        if not self._is_only_copied():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        whole = self._final_module
        if self._is_only_copied():
            # numba still writes to the variable that holds the function's environment.
            environments = (str(one) for one in whole.global_variables if "NumbaEnv" in one.name)
            self._final_module = binding.parse_assembly("\n".join(environments))
        super()._finalize_final_module()
        self._final_module = whole


class SparingCompiler(Compiler):
    """It runs under numba's lock and puts all back, so a caller's own functions are compiled as usual."""

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        usual, codegen._library_class = codegen._library_class, _Library
        try:
            return super().compile_extra(function)
        finally:
            codegen._library_class = usual
