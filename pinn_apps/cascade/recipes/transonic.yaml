# A potential and a stream function with kinks for shocks, by Levenberg-Marquardt. `fast` goes over to it.
formulation: transonic
hidden: [12, 12]
points: 520
precision: float64
threads: 1
check_every: 5  # the steps of a round, after which the viscosity falls and the points move

# One of the checks: the answer moves by less than this over so many rounds. The force is over its own size.
settling: {exit_angle: 0.1, force: 6e-3, wall_pressure: 6e-3, checks: 2, checks_cold: 2, checks_after_draw: 1}

# Each stage runs only while the checks fail.
stages:
  - optimiser: levenberg-marquardt
    steps: 75
    options: &options {relax: 2, output_damping: 0.02, corrections: 2, single: true}
  - {optimiser: levenberg-marquardt, steps: 110, options: *options, widen: 6, points: 1100}

weights:
  wall: 14
  inlet: 4
  outlet: 4
  operating_point: 9
  kutta: 1

callbacks:
  BoundarySwitch: {continuation: [0.9], steps: 5}
  FallingViscosity: {start: 0.01, end: 0.002, falls: 5, hold: 10, patience: 70}
  MovingPoints: {share: 0.6}
