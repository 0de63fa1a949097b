version: 1
license: Apache-2.0
description: >
  A day's work in an office: 24 scenarios in six categories, each in English and in Chinese.
  The tasks and their data are model-written, and the people and companies in them are invented.
# A check that only guards against damage must pass like any other, but weighs 0.1, so that doing nothing earns little.
defaults:
  limits: {steps: 80, time: 15m}
