"""Numba's compiler for the CPU, less the work that kernels do not need.

Numba optimises each helper and makes machine code of it, and does so again within each function that calls it.
Here a helper stays plain LLVM code, which is optimised once, within its kernel.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.extending import intrinsic

# Kernels allocate nothing, so they need no reference counts.
OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

# Left out are the passes for closures, `with`, literals and array expressions, which no kernel has.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _KernelLibrary(JITCodeLibrary):
    """Numba's two earlier rounds of optimisation serve to remove reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        state = self.state
        library = _HelperLibrary if state.flags.no_compile else _KernelLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        pipeline = PassManager("kernel")
        for step in _PASSES:
            pipeline.add_pass(step)
        pipeline.finalize()
        return [pipeline]


def compile_helper(function: Callable[..., Any], inline: bool) -> Any:
    """`function`, for compiled code to call. It is compiled once for each set of argument types."""
    parameters = inspect.signature(function)

    def resolve(_: Any, *args: Any, **keywords: Any) -> Any:
        return _compile(function, inline, parameters.bind(*args, **keywords).args)

    # Numba reads these to place keywords, and to name the helper in errors.
    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    vars(resolve)["__signature__"] = parameters.replace(parameters=[context, *parameters.parameters.values()])
    resolve.__name__ = function.__name__
    return intrinsic(resolve)


@cache
def _compile(function: Callable[..., Any], inline: bool, kinds: tuple[Any, ...]) -> tuple[Any, Any]:
    """The helper's signature, and what writes a call of it."""
    flags = cpu_target.options.parse_as_flags(
        compiler.Flags(), OPTIONS | {"nopython": True, "no_cpython_wrapper": True, "forceinline": inline}
    )
    flags.no_compile = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    result = compiler.compile_extra(*contexts, function, kinds, None, flags, {}, pipeline_class=KernelCompiler)

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([result.library])
        return context.call_internal_no_propagate(builder, result.fndesc, signature, args)[1]  # kernels never raise

    return result.signature, call
