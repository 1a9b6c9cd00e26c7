# The default recipe of a reconstruction with a body. The walls' coordinates do the work of two layers, and
# a wider network follows the small unsteady part of a boundary layer, which carries the lift, far sooner.
extends: fast
hidden: [64, 64, 64, 64]
points: 256
batch: 512
stages:
  - optimiser: soap
    steps: 1800
    options: {rate: 1.4e-2, momentum: 0.999, memory: 0.97, recent: 0.067, newest: 0.015, limit: 0.3, first: 3}
pace: {slowest: 2, hurry: 1, early_hurry: 1}
