# The default recipe of a reconstruction.
hidden: [48, 48, 48, 48, 48, 48]
waves: 0.5 # the first layer is sines, of about this many radians from the box's middle to its edge; null is tanh
fold: 0.1 # the network sees the distance from a symmetry plane, rounded over this share of half the box
precision: float32
threads: 1 # the operations are too small to share; null allows every core
stages:
  - optimiser: soap # docs/reconstruction-method.md explains its options
    steps: 3500
    options: {rate: 2.0e-2, momentum: 0.999, memory: 0.97, recent: 0.067, newest: 0.015, limit: 0.3, first: 5}
# adaptive: the rate warms up and decays, and the steps are scaled to the problem and the fit's progress.
# constant: the stages run as they are written.
schedule: adaptive
points: 192 # fresh points for the equations at each step
batch: 256 # readings at each step
weights: {continuity: 6, eddy_smoothness: 1.0e-4, helicity: 3.0e-4} # by the name of the loss; the others are 1
physics_weight: 0.05 # multiplies the weight of every equation; 0 fits the readings alone
closure_weight: 0.2 # multiplies that of momentum under the model rans, whose closure is only a model
closure_continuity: 3 # multiplies that of continuity under an eddy viscosity
closure_margin: 0.1 # under one, the equations reach past each side of the box, by this share of it
closure: field # for the model rans, unless the settings name one or every stress is measured
holdout: 0.1 # the share of the sensors that is kept out of training to measure the error
holdout_until: 0.7 # the share of training after which they join it

# The groups below hold for every recipe that does not change them.
# Velocities are over the rms variation of the readings, and lengths over half the box.
start:
  reynolds: 100 # of a viscosity that is learned with no first guess
  eddy_reynolds: 450 # of an eddy-viscosity field
  from_spectrum: 0.35 # the share of the first layer that starts at the frequencies in the readings
  most_wave_number: 12 # of those, in radians from the box's middle to its edge
equations:
  least_gradient: 0.5 # that continuity is divided by; a uniform shear has about 2
  least_inertia: 0.3 # that momentum is divided by, over the gradient: a parallel flow has none
  roughness: 5 # the wave number of the errors in the velocity, which a learned viscosity magnifies
priors:
  follows_deficit: 0.5 # the rise of the eddy viscosity's logarithm for each unit of velocity deficit
  along_stream: 3 # the cost of its change along a streamline, over one across the stream
  in_time: 0.25 # and of its change in time
  faint_vorticity: 0.05 # of the rms velocity gradient: weaker helicity counts by its square
bodies:
  layers: [0.5, 4] # the network sees these powers of the modulus of each body's map: 1 on the wall, 0 far away
  crowded: 0.7 # the share of the points that is drawn towards the walls
  nearest: 0.03 # of a body's length: those points thin out as one over this plus their distance from the wall
  favoured: 0.6 # the share of a batch of readings that is drawn by their nearness to a body:
  favour_power: 3 # this power of the modulus,
  most_favour: 100 # up to this many times its mean
  tolerance: 3 # times the rms error of the readings: a greater one counts by its size, not its square
  edge_power: 2.5 # momentum is divided by this power of the map's stretch at an edge, and continuity by half
  no_slip: 1 # multiplies the slip on the walls
slant: # if no box is given,
  filled: 0.75 # and the least rectangle round the readings fills less than this of the one along the axes,
  turned: 0.97 # this share of the points is drawn in it
pace:
  review: 100 # steps between looks at the flow
  warm_up: 100 # steps
  eddy_warm_up: 0.04 # of training, under an eddy viscosity: in haste, the flow shrinks to sheets at the sensors
  most_effort: 4 # the steps grow with the root of the periods in the record, up to this factor
  effort_3d: 1.4
  # Steps, each with a share of momentum's terms. Steady laminar flow that leaves more unmet by then is none:
  unsteady: [[800, 0.3], [2000, 0.15]] # momentum is left out,
  unsteady_hurry: 4 # and the rest takes this many times fewer steps
  judged_from: 0.12 # the pace is judged once, by the misfit at these two shares of training
  judged_at: 0.25
  hurry: 1.5 # the rest takes this many times fewer steps if noise limits the fit,
  slowest: 3 # and this many times more if the misfit, beyond the noise,
  unresolved: 0.03 # is above this
  falling: 0.85 # and below this share of what it was
  early_hurry: 2 # in place of hurry, for laminar flow that noise limits before judged_at
  traverse_joins: 0.4 # of holdout_until, for a whole plane or line: the rest of training must be long
  averaged: 0.02 # the share of training, before they join, over which the weights are averaged
  screenings: [0.03, 0.06, 0.1, 0.2, 0.4, 0.6, 0.85] # the shares of training at which spurious vectors are sought
balance:
  notable_noise: 0.04 # at which the equations count double
  most_boost: 15
  prior_power: 2 # the priors' weights rise by this power of the boost
  tolerated_misfit: 0.3 # over the noise: above it the boost falls, and below it rises,
  change: 1.5 # by this factor at each review
  most_emphasis: 4 # of a component that varies little
  decay: 0.7 # the weights' share in their own gradient, for each unit of noise variance per reading
windows: # of a long record; docs/long-records.md defines a change
  changes: 12 # that one network holds, of a flow that never repeats
  most_changes: 640 # and of one that does
  overlap: 0.2 # the share of a window that the next one also holds
  effort: 0.95 # a window's steps, over those of a whole record as long
  chain: 6 # the most windows in a row that each start from the one before
