# The default recipe of a reconstruction with a body. The walls' coordinates do the work of two layers, and
# a wider network follows the small unsteady part of a boundary layer, which carries the lift, far sooner.
extends: fast
hidden: [64, 64, 64, 64]
stages:
  - {optimiser: soap, steps: 4000, options: {rate: 1.4e-2}}
pace: {slowest: 2, hurry: 1.5, early_hurry: 2}
