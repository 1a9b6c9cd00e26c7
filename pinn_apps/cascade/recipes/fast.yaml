# A correction to the incompressible flow, on conformal inputs, by Levenberg-Marquardt.
formulation: mapped
hidden: [12, 12]
points: 650
precision: float64
threads: 1  # the matrices are too small to gain from a second
check_every: 1
shocks: true  # a supersonic flow goes over to the transonic recipe
supersonic_stages: 2  # before such a flow is given up: after one, its force still drifts

# Training stops once the checks pass and the answer moves by less than this over so many of them.
settling:
  exit_angle: 0.014
  force: 3e-4
  wall_pressure: 1.3e-3
  checks: 2
  checks_cold: 8
  checks_after_draw: 3
  draw_above: 0.15

# Of the boundary layers.
coupling:
  panels: [180, 250]
  iterations: 250
  estimate_iterations: 55
  passes: 14
  shock_passes: 16
  brief_passes: 8
  first_steps: 1
  brief_steps: 3
  final_within: 3
  final_below_mach: 0.7
  settling_slack: 2.5

# Each stage runs only while the checks fail.
stages:
  - optimiser: levenberg-marquardt
    steps: 26
    options: {output_damping: 0.02, corrections: 3, relax: 3, single: true}
  - optimiser: levenberg-marquardt
    steps: 50
    options: &in_double {output_damping: 0.02, corrections: 3}
    points: 800
  - {optimiser: levenberg-marquardt, steps: 70, options: *in_double, widen: 5, points: 1300}
  - {optimiser: levenberg-marquardt, steps: 90, options: *in_double, widen: 12, points: 2600}

weights:
  wall: 6
  inlet: 2
  outlet: 2
  inlet_mach: 9
  mass_balance: 9
  passage_flow: 7
  circulation: 0.5

callbacks:
  GeometryWeights: {field: local-length}
  # Only if the first stage ends far from a subsonic solution: these fractions of the speed, then the whole.
  BoundarySwitch: {continuation: [0.6, 0.8, 0.92], steps: 7}
