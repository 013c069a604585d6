"""Reports for an envelope node that runs without the other nodes."""

import threading
import time
from contextlib import contextmanager

import numpy as np

from pcd_ros.messages import header, serialize
from pcd_ros.nodes import wire
from pcd_ros.outputs import pack, topics
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import ImageHealth


@contextmanager
def healthy_chain(domain):
    """Stands in for the two other nodes. Yields a list whose one item is the quality of passing cars, or None."""
    send = {
        topic: domain.node.create_publisher(wire.ros_type(topics.TYPES[topic]), topics.absolute(topic), 20).publish
        for topic in (topics.SAMPLES, topics.IMAGE_HEALTH)
    }
    inputs = (InputHealth("lidar", "/points", 0, 0.1), InputHealth("detections", "/pcd/detections", 0, 0.1))
    quality, done = [0.9], threading.Event()

    def feed():
        car = 0
        while not done.wait(0.1):
            now, car = time.time(), car + 1
            samples = (
                Samples.of(np.arange(5, 60), quality[0], time=now, track=car) if quality[0] is not None else NO_SAMPLES
            )
            report = QualityReport(now, samples, inputs=inputs, reach=100, speed=5.0, is_frame=True)
            health = ImageHealth(now, "camera", 640, 360, 0.5, 0.2, 0.1, repeated=False, detector="test")
            send[topics.IMAGE_HEALTH](serialize(pack.image_health_message(health, header(now, "camera"))))
            send[topics.SAMPLES](serialize(pack.report_message(report, "base_link")))

    thread = threading.Thread(target=feed)
    thread.start()
    try:
        yield quality
    finally:
        done.set()
        thread.join()
