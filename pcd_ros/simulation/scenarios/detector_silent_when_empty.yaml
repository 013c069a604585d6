# A detector that sends no message when it finds nothing loses all beyond 25 m, on a road with few vehicles. Silence
# on the empty stretches is no fault, and no excuse for misses. The detections are scripted.
duration: 70
speed: 12
camera: {rate: 5}
traffic: {parked: 60, oncoming: 25, pedestrians: 100, until: 370}
detector: {}
actors:
  - {kind: sedan, x: 450, y: -3}
  - {kind: suv, x: 505, y: -3}
  - {kind: sedan, x: 560, y: -3}
  - {kind: suv, x: 615, y: -3}
  - {kind: sedan, x: 670, y: -3}
  - {kind: suv, x: 725, y: -3}
  - {kind: sedan, x: 780, y: -3}
  - {kind: suv, x: 835, y: -3}
faults:
  shy: {kind: silent_when_empty}
  missed: {kind: invisible, farther_than: 25, start: 30}
expectations:
  healthy: {class_name: vehicle, at_least: 27, start: 27, end: 30}
  falls: {class_name: vehicle, below: 27, after: missed, within: 25}
  is_no_fault: {status: [NO_EVIDENCE, OK, PRIOR, CHANGED], start: 27}
