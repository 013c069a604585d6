from benchmarks.accuracy.ablation import envelope
from benchmarks.accuracy.ablation.mechanisms import MECHANISMS
from benchmarks.accuracy.ablation.switches import switchable_sources


def test_every_mechanism_of_the_ablation_is_still_in_the_source():
    sources = "".join(switchable_sources(MECHANISMS).values())
    assert all(f"ablated() == {number} " in sources for number in range(len(MECHANISMS)))


def test_every_mechanism_of_the_envelopes_ablation_is_still_in_its_module():
    assert all(hasattr(module, name) for module, name, _ in envelope.MECHANISMS.values())
