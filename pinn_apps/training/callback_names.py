"""Callbacks as a recipe or a command line names them: `Class` or `module:Class`, with any arguments."""

import ast
import importlib
import importlib.util
import sys
from typing import Any

import pinn_apps.callbacks
from pinn_apps.errors import InputError
from pinn_apps.settings import call_with_options, require_known

_DEEPXDES = (
    "DropoutUncertainty",
    "EarlyStopping",
    "FirstDerivative",
    "ModelCheckpoint",
    "MovieDumper",
    "OperatorPredictor",
    "PDEPointResampler",
    "Timer",
    "VariableValue",
)


def build_callback(text: str) -> Any:
    """A callback from text such as `Timer(0.5)` or `resample:Resample(period=5)`."""
    name, arguments, options = _parsed(text)
    return construct(name, callback_class(name), *arguments, **options)


def construct(name: str, build: Any, /, *arguments: Any, **options: Any) -> Any:
    """Call `build` with what a user wrote."""
    if name.rpartition(":")[2] in _DEEPXDES:  # these check nothing, and would fail only in training
        for value in (*arguments[: name.endswith("Timer")], *map(options.get, ("available_time", "period"))):
            if not (value is None or isinstance(value, int | float)):
                raise InputError(f"callback {name} needs a number, not {value!r}")
    try:
        return call_with_options(f"callback {name}", build, *arguments, **options)
    except TypeError as error:
        raise InputError(f"callback {name}: {error}") from error


def require_findable(text: str) -> None:
    """Refuse what `build_callback` is sure to. No module is imported, since that would import PyTorch."""
    name = _parsed(text)[0]
    module, colon, _ = name.rpartition(":")
    package = module.partition(".")[0]
    if not colon:
        _require_bare_name(name)
    elif package not in sys.modules and not (package and importlib.util.find_spec(package)):
        raise InputError(f"cannot load callback {name}: No module named {package!r}")


def callback_class(name: str) -> Any:
    """The class called `module:Class`, or by its bare name one of `pinn_apps.callbacks` or of DeepXDE."""
    module, colon, attribute = name.rpartition(":")
    if not colon:
        _require_bare_name(name)
        module = "deepxde.callbacks" if name in _DEEPXDES else "pinn_apps.callbacks"

    from geometry.backend import dde  # before the user's module, which would let DeepXDE pick a backend

    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"cannot load callback {name}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, dde.callbacks.Callback)):
        raise InputError(f"callback {name} is not a subclass of deepxde.callbacks.Callback")
    return found


def _require_bare_name(name: str) -> None:
    known = [*pinn_apps.callbacks.__all__, *_DEEPXDES]
    require_known("callback (your own is written module:Class)", name, known)


def _parsed(text: str) -> tuple[str, list[Any], dict[str, Any]]:
    """The arguments are Python literals, and nothing in them is run."""
    name, bracket, rest = text.partition("(")
    if not bracket:
        return name.strip(), [], {}
    try:
        match ast.parse(f"call({rest}", mode="eval").body:
            case ast.Call(ast.Name(), arguments, keywords) if all(each.arg for each in keywords):
                options = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
                return name.strip(), list(map(ast.literal_eval, arguments)), options
    except SyntaxError, ValueError, TypeError:
        pass
    raise InputError(
        f"cannot read callback {text}: its arguments must be numbers, quoted text, True, False or lists, "
        "as in \"ModelCheckpoint('saved/model', period=10)\""
    )
