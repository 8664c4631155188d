"""numba's compiler, less the steps whose work would be thrown away or done again.

The methods replaced here are not published ones, which is why pyproject.toml bounds numba's version.
"""

import gc
import sys
from functools import cache, partial
from importlib import import_module
from typing import Any

from llvmlite import binding
from numba.core import config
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

    unrolls = True

    def __init__(self, *arguments: Any) -> None:
        _load_array_functions()
        super().__init__(*arguments)

    def compile_extra(self, function: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        usual, was_collecting = (codegen._library_class, codegen._pass_builder), gc.isenabled()
        codegen._library_class, codegen._pass_builder = _Library, partial(self._pass_builder, codegen)
        # The collector would scan the compiler's objects again and again.
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            codegen._library_class, codegen._pass_builder = usual
            if was_collecting:
                gc.enable()

    def _pass_builder(self, codegen: Any, opt: int = config.OPT, **given: bool) -> Any:
        tuning = binding.create_pipeline_tuning_options(opt)
        tuning.loop_vectorization = given.get("loop_vectorize", config.LOOP_VECTORIZE)
        tuning.slp_vectorization = given.get("slp_vectorize", config.SLP_VECTORIZE)
        tuning.loop_unrolling = self.unrolls
        return binding.create_pass_builder(codegen._tm, tuning)


class RolledCompiler(SparingCompiler):
    unrolls = False


@cache
def _load_array_functions() -> None:
    """numba would import SciPy's linear algebra just to learn that it is there, as it always is with us."""
    if "numba.np.arraymath" not in sys.modules:
        linalg: Any = import_module("numba.np.linalg")
        check, linalg.ensure_blas = linalg.ensure_blas, lambda: None
        try:
            import_module("numba.np.arraymath")
        finally:
            linalg.ensure_blas = check
