"""Each mechanism: the files that have it, and for each of its expressions what stands in when it is off."""

STATE, FIT, MOTION = "world/tracking/state", "world/tracking/fit", "world/tracking/motion"
UPDATE, PAIRING, SHAPES = "world/lidar/update", "world/lidar/pairing", "world/lidar/shapes"
CELLS, GROUND, CAMERA = "world/lidar/cells", "world/lidar/ground", "scoring/camera/*"

MECHANISMS = {
    "SHAPELESS": (PAIRING, {"not is_shapeless": True}),
    "UNFORESEEN_BEND": ("world/tracking/path", {"UNFORESEEN_BEND": 0.0}),
    "children in the lane": (STATE, {"track['in_lane'] > IN_LANE": False}),
    "likely by shape": (STATE, {"own > others": False}),
    "groups walk": (STATE, {"_is_doubted(track, kind)": False}),
    "stands free": (STATE, {"track['stands_free']": True}),
    "usual speeds": (FIT, {"UNUSUAL_SPEED": 1.0}),
    "priors of kinds": (FIT, {"kind['prior']": 1.0}),
    "sparse and heard": (FIT, {"only_heard": False}),
    "latest outline": (FIT, {"track['latest_sides']": "track['sides']"}),
    "steady": (MOTION, {"is_steady": True}),
    "free trail": (MOTION, {"_left_nothing(cells, place, -along(path, now.heading), extent)": True}),
    "long enough": (MOTION, {"LONG_ENOUGH": 0.0}),
    "calm at rest": ("world/tracking/kalman", {"length(track['velocity']) < ROLLING / 2": False}),
    "every third size": ("world/tracking/size", {"sweeps // 3 % OUTLINES": "sweeps % OUTLINES"}),
    "new tracks end soon": ("world/tracking/tracker", {"NEW_TRACK_LASTS": "TRACK_LASTS"}),
    "unseen noise": (UPDATE, {"NOISE_PER_UNSEEN": 0.0}),
    "jumps": (UPDATE, {"JUMP": "np.inf"}),
    "hidden side": (UPDATE, {"float(blocked[1]) - float(blocked[0])": 0.0}),
    "small is slow": (PAIRING, {"WALKING": "DRIVING"}),
    "claims cut": (PAIRING, {"not track['moves']": False}),
    "floating": (CELLS, {"FLOATING": "HIGHEST"}),
    "solid": (CELLS, {"SOLID": 0.0}),
    "head and cabin": (SHAPES, {"NARROWER": 2.0}),
    "car's end": (SHAPES, {"not shows_its_end": True}),
    "bulge": (SHAPES, {"bulge > SAMPLING_LOSS": True}),
    "shell": (SHAPES, {"ON_THE_SHELL": 0.0}),
    "dense rings": (GROUND, {"DENSE": 1}),
    "objects give ground": (GROUND, {"OBJECT_WEIGHT": 0.0}),
    "dips": ("world/lidar/sheet", {"max(residual, -residual / 2)": "residual"}),
    "roughness grows": (GROUND, {"ROUGHNESS": 0.0}),
    "body behind": ("world/radar/update", {"CAR_LENGTH - 2 * deep": 0.0}),
    "smoothing": ("world/ego", {"SMOOTHING": 1.0}),
    "lone landmarks": ("world/landmarks", {"_stand_alone(chosen, places)": "np.ones(len(chosen), bool)"}),
    "timing": (CAMERA, {"PRICE": 1e9}),
    "silhouette": (CAMERA, {"SILHOUETTE": 1.0}),
    "hindsight": ("scoring/camera/buffer", {"verdict.evidence": False}),
    "slack in hindsight": ("scoring/hindsight", {"DRIFT": 1e-9}),
    "followed back": ("scoring/hindsight", {"FOLLOWED_BACK": 0.0}),
    "clear when followed back": ("scoring/hindsight", {"CLEAR": "MOST_HIDDEN"}),
    "boxes: other class": ("world/boxes/update", {"OTHER_CLASS": 0.0}),
    "boxes: noise grows": ("world/boxes/update", {"NOISE_PER_METRE": 0.0}),
    "boxes: middling": ("world/boxes/reader", {"min(low, CONFIDENT)": "sure"}),
    "boxes: standing takes longer": ("world/boxes/state", {"2 * SUPPORTED": "SUPPORTED"}),
}


def groups_of(name):
    """The groups of drives that a mechanism can change."""
    return ["3D boxes"] if name.startswith("boxes:") else ["real", "simulated"]
