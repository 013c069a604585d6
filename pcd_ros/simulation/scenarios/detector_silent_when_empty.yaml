# A detector that sends no message when it finds nothing loses all beyond 25 m, on a road with few vehicles. The images
# that it does not answer must count as misses. The detections are scripted.
duration: 85
speed: 12
camera: {rate: 5}
traffic: {parked: 45, oncoming: 30, pedestrians: 100, until: 550}
detector: {}
actors:
  - {kind: sedan, x: 630, y: -3}
  - {kind: suv, x: 685, y: -3}
  - {kind: sedan, x: 740, y: -3}
  - {kind: suv, x: 795, y: -3}
  - {kind: sedan, x: 850, y: -3}
  - {kind: suv, x: 905, y: -3}
  - {kind: sedan, x: 960, y: -3}
  - {kind: suv, x: 1015, y: -3}
faults:
  shy: {kind: silent_when_empty}
  missed: {kind: invisible, farther_than: 25, start: 45}
expectations:
  healthy: {class_name: vehicle, at_least: 27, start: 42, end: 45}
  falls: {class_name: vehicle, below: 27, after: missed, within: 25}
