# The default recipe of a reconstruction.
hidden: [48, 48, 48, 48, 48, 48]
waves: 0.5 # the first layer is sines, of about this many radians from the box's middle to its edge; null is tanh
fold: 0.1 # the network sees the distance from a symmetry plane, rounded over this share of half the box
precision: float32
threads: 1 # the operations are too small to share; null allows every core
stages:
  - {optimiser: soap, steps: 9000, options: {rate: 1.4e-2}}
# adaptive: the rate warms up and decays, and the steps are scaled to the problem and the fit's progress.
# constant: the stages run as they are written.
schedule: adaptive
points: 256 # fresh points for the equations at each step
batch: 512 # readings at each step
weights: {continuity: 6, eddy_smoothness: 1.0e-4, helicity: 3.0e-4} # by the name of the loss; the others are 1
physics_weight: 0.05 # multiplies the weight of every equation; 0 fits the readings alone
closure_weight: 0.2 # multiplies that of momentum under the model rans, whose closure is only a model
closure_continuity: 3 # multiplies that of continuity under an eddy viscosity
closure_margin: 0.1 # under one, the equations reach past each side of the box, by this share of it
closure: field # for the model rans, unless the settings name one or every stress is measured
holdout: 0.1 # the share of the sensors that is kept out of training to measure the error
holdout_until: 0.7 # the share of training after which they join it
