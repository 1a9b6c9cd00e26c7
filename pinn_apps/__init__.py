"""Physics-informed flow solvers on DeepXDE: blade cascades, and wakes from sparse sensors."""

from geometry.lazy import lazy_exports

_EXPORTS = {
    "CascadeFlow": "cascade.flow",
    "CascadeSettings": "cascade.settings",
    "InputError": "errors",
    "Interrupted": "errors",
    "Measurements": "reconstruction.measurements",
    "ReconstructedFlow": "reconstruction.flow",
    "SensorPlacement": "reconstruction.placement.result",
    "UntrustedResult": "errors",
    "design_blade": "cascade.design",
    "export_blade": "cascade.output.export",
    "inverse_design": "cascade.design",
    "load": "io.loading",
    "place_sensors": "reconstruction.placement.solve",
    "polar": "cascade.polar",
    "read_measurements": "reconstruction.readers",
    "reconstruct": "reconstruction.solve",
    "solve_cascade": "cascade.solve",
    "sweep": "cascade.sweep",
}
__all__ = list(_EXPORTS)
__getattr__ = lazy_exports(__name__, _EXPORTS)
