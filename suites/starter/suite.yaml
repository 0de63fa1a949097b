version: 1
license: Apache-2.0
description: >
  Twelve small office and programming tasks, three of them in Chinese. Four use services alone and run on any
  machine; eight need a sandbox with bash and coreutils.
  The tasks and their data are model-written, and the people and companies in them are invented.
# A check that only guards against damage must pass like any other, but weighs 0.1, so that doing nothing earns little.
defaults:
  limits: {steps: 30, time: 5m}
