"""What a power loss or a bad disk leaves of a bag is used, and the damage is reported."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.bags import compress_file, cut, read, recording, write_mcap, write_sqlite

from pcd_ros.errors import InputError

PACKETS = recording()
FORMS = {
    "mcap": lambda path: write_mcap(path, PACKETS),
    "one chunk": lambda path: write_mcap(path, PACKETS, chunk_size=1 << 30),
    "one zstd chunk": lambda path: write_mcap(path, PACKETS, "zstd", chunk_size=1 << 30),
    "one lz4 chunk": lambda path: write_mcap(path, PACKETS, "lz4", chunk_size=1 << 30),
    "no chunks": lambda path: write_mcap(path, PACKETS, use_chunking=False),
    "sqlite": lambda path: write_sqlite(path, PACKETS),
    "sqlite with a deep tree": lambda path: write_sqlite(path, PACKETS, page_size=512),
    "compressed sqlite": lambda path: compress_file(write_sqlite(path.with_suffix(".db3"), PACKETS)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("share", [0.3, 0.6, 0.95])
def test_a_file_cut_short_gives_the_messages_before_the_cut(tmp_path, form, share):
    packets, warnings = read(cut(FORMS[form](tmp_path / "bag"), share))
    whole = int(len(PACKETS) * (share - 0.14))  # a compressed block is 128 KiB of this 1 MB file
    assert packets[:whole] == PACKETS[:whole]
    assert set(packets) < set(PACKETS)
    assert any("cut short" in warning for warning in warnings)


@pytest.mark.parametrize("form", ["mcap", "sqlite"])
def test_a_file_whose_end_was_never_written(tmp_path, form):
    path = FORMS[form](tmp_path / "bag")
    size = path.stat().st_size
    path.write_bytes(path.read_bytes()[: size // 8192 * 4096].ljust(size, b"\0"))
    packets, warnings = read(path)
    assert packets[:70] == PACKETS[:70]
    assert set(packets) < set(PACKETS)
    assert any("cut short" in warning for warning in warnings)


def test_a_cut_that_takes_the_upper_pages_of_a_table_keeps_the_rows_before_it(tmp_path):
    path = cut(write_sqlite(tmp_path / "bag.db3", PACKETS, page_size=512), 0.1)
    packets, _ = read(path)
    assert len(packets) > 10
    assert packets[:-1] == PACKETS[: len(packets) - 1]


def test_a_page_that_is_cut_through_gives_no_message_with_a_wrong_end(tmp_path):
    twists = [packet for packet in PACKETS if packet.topic == "/twist"]
    data = write_sqlite(tmp_path / "whole.db3", twists).read_bytes()
    for lost in range(10, 400, 30):
        (tmp_path / "cut.db3").write_bytes(data[:-lost])
        assert set(read(tmp_path / "cut.db3")[0]) < set(twists)


def test_a_damaged_message_in_sqlite_loses_only_itself(tmp_path):
    path = write_sqlite(tmp_path / "bag.db3", PACKETS)
    large = max(PACKETS[40:80], key=lambda packet: len(packet.raw))
    data = bytearray(path.read_bytes())
    page = data.index(large.raw[5_000:5_020]) // 4096 * 4096
    data[page : page + 4] = b"\xff" * 4  # the number of the message's next page
    path.write_bytes(data)
    assert read(path) == ([p for p in PACKETS if p != large], ["bag.db3 has damaged parts, which are left out"])


def test_a_damaged_chunk_loses_only_itself(tmp_path):
    path = write_mcap(tmp_path / "bag.mcap", PACKETS)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    packets, warnings = read(path)
    assert set(packets) < set(PACKETS)
    assert len(packets) > len(PACKETS) - 14
    assert warnings == ["bag.mcap has damaged parts, which are left out"]


def test_an_empty_last_file_loses_nothing_else(tmp_path):
    write_mcap(tmp_path / "drive_0.mcap", PACKETS)
    (tmp_path / "drive_1.mcap").touch()
    packets, warnings = read(tmp_path)
    assert packets == PACKETS
    assert "drive_1.mcap is empty" in warnings


@pytest.fixture(scope="module")
def small_files(tmp_path_factory):
    folder, packets = tmp_path_factory.mktemp("small"), [p for p in recording(20, 0) if len(p.raw) < 1000]
    return [
        write_mcap(folder / "plain", packets, chunk_size=500, enable_crcs=False),
        write_mcap(folder / "zstd", packets, "zstd", chunk_size=500),
        write_mcap(folder / "lz4", packets, "lz4", indexed=False),
        write_mcap(folder / "unchunked", packets, use_chunking=False),
        write_sqlite(folder / "sqlite", packets, page_size=512),
    ]


@settings(max_examples=300)
@given(form=st.integers(0, 4), random=st.randoms(use_true_random=True), cut_short=st.booleans())
def test_any_damage_gives_packets_or_one_line(small_files, form, random, cut_short):
    data = bytearray(small_files[form].read_bytes())
    for _ in range(random.randrange(8)):
        data[random.randrange(len(data))] = random.randrange(256)
    path = small_files[form].with_name("damaged")
    path.write_bytes(data[: random.randrange(len(data))] if cut_short else data)
    try:
        packets, _ = read(path)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert all(isinstance(packet.raw, bytes) and isinstance(packet.time, float) for packet in packets)
