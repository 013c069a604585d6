"""Which DDS profile a process gets. The files are read, and nothing is sent."""

from xml.etree import ElementTree

import pytest

from pcd_ros.environment import FAST_DDS_2_PROFILE, PROFILE, tuned

HUMBLE = {"ROS_DISTRO": "humble"}


def leaves(path):
    return [(each.tag.rpartition("}")[2], each.text) for each in ElementTree.parse(path).iter() if not len(each)]


@pytest.mark.parametrize("exported", [{}, tuned(HUMBLE)])
def test_with_localhost_only_every_network_transport_is_held_to_loopback(exported):
    chosen = tuned(HUMBLE | exported | {"ROS_LOCALHOST_ONLY": "1"})[FAST_DDS_2_PROFILE]
    transports = ElementTree.parse(chosen).findall(".//{*}transport_descriptor")
    allowed = {
        each.findtext("{*}type"): [address.text for address in each.findall("{*}interfaceWhiteList/{*}address")]
        for each in transports
    }
    assert allowed == {"SHM": [], "UDPv4": ["127.0.0.1"]}
    assert ("useBuiltinTransports", "false") in leaves(chosen)
    assert [leaf for leaf in leaves(chosen) if leaf[0] != "address"] == leaves(tuned(HUMBLE)[FAST_DDS_2_PROFILE])


def test_a_users_own_profiles_stay():
    own = {PROFILE: "mine.xml", "CYCLONEDDS_URI": "file:///mine.xml", "ROS_LOCALHOST_ONLY": "1"}
    assert tuned(own).items() >= own.items()
    assert FAST_DDS_2_PROFILE not in tuned(own)


def test_the_cyclone_profile_leaves_interfaces_and_discovery_to_ros():
    names = {name for name, _ in leaves(tuned({})["CYCLONEDDS_URI"].removeprefix("file://"))}
    assert names == {"MaxMessageSize", "SocketReceiveBufferSize", "WhcHigh"}
