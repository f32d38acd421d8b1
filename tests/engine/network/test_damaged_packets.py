"""Whatever arrives, a decoder raises nothing, yields only sound frames, and recovers."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from livebody.engine.body.frames import PoseFrame
from livebody.engine.network.address import source_from_address
from livebody.engine.network.brekel.decoder import BrekelDecoder
from livebody.engine.network.brekel.triggers import trigger_or_none
from livebody.engine.network.neuron.decoder import NeuronDecoder
from livebody.engine.network.osc.synapse import SynapseEncoder
from livebody.engine.network.vmc.decoder import VmcDecoder
from livebody.engine.takes.format.frame_codec import frame_from_record, frame_to_record
from support.network import damaged, people_of, posed
from support.wire_bytes import (
    axis_frame,
    axis_rows,
    axis_text,
    brekel_packet,
    osc_bundle,
    osc_message,
    read_osc,
    vmc_bones,
    vmc_pose,
    without_displacement,
)


def neuron():
    return NeuronDecoder(source_from_address("neuron://"))


def brekel():
    return BrekelDecoder(source_from_address("brekel://"))


VMC = osc_bundle(
    vmc_pose("Root/Pos", "root", (0, 0, 0)),
    osc_bundle(*vmc_bones()),
    vmc_pose("Tra/Pos", "Sword", (1, 2, 3)),
    osc_message("/VMC/Ext/Blend/Val", "sf", "Joy", 1),
    osc_message("/VMC/Ext/Blend/Apply"),
)
STREAMS = {
    "axis": (neuron, axis_frame(axis_rows()), 0.95),
    "axis old": (neuron, axis_frame(without_displacement(axis_rows()), old=True), 0.95),
    "axis text": (neuron, axis_text(axis_rows()), 0.95),
    "brekel": (brekel, brekel_packet(), 0.9),
}
ALL = STREAMS | {"vmc": (VmcDecoder, VMC, 0.9)}


def decoded(decoder, pieces):
    return [frame for piece in pieces for frame in decoder.feed(piece, 0.0)] + decoder.settle(0.0)


def assert_sound(frame):
    stored = frame_from_record(frame_to_record(frame, "", 0.0))  # refuses what is not finite
    rotations = stored.poses.rotations if isinstance(frame, PoseFrame) else stored.rotations
    assert np.abs(np.linalg.norm(rotations, axis=-1) - 1).max(initial=0) < 1e-4
    assert all(name.isprintable() for name in frame.names)


@pytest.mark.parametrize("name", ALL)
@given(data=st.data())
def test_a_decoder_survives_damage_and_reads_on(name, data):
    make, good, hips_m = ALL[name]
    frames = decoded(make(), [data.draw(damaged(good)), good, good, good])
    for frame in frames:
        assert_sound(frame)
    last = next(frame for frame in reversed(frames) if isinstance(frame, PoseFrame))
    assert last.poses.root[0, 2] == pytest.approx(hips_m)


@pytest.mark.parametrize("name", STREAMS)
@given(cuts=st.lists(st.floats(0, 1), max_size=6), near=st.integers(-12, 12))
def test_where_a_stream_is_split_makes_no_difference(name, cuts, near):
    make, good, _ = STREAMS[name]
    stream, decoder = good * 3, make()
    edges = sorted([0, len(good) + near, *(int(cut * len(stream)) for cut in cuts), len(stream)])
    assert len(decoded(decoder, [stream[a:b] for a, b in pairwise(edges)])) == 3
    assert decoder.dropped == 0


@pytest.mark.parametrize("name", ALL)
def test_endless_garbage_is_counted_in_bounded_memory(name):
    decoder = ALL[name][0]()
    decoded(decoder, [ALL[name][1]])
    tracemalloc.start()
    for _ in range(100):
        decoded(decoder, [b"1.5 " * 15_000])
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000
    assert decoder.dropped >= 100


def test_actors_and_trackers_beyond_the_limits_are_dropped():
    axis, vmc = neuron(), VmcDecoder()
    (actors,) = decoded(axis, [axis_frame(axis_rows(), actor) for actor in range(40)])
    (props,) = decoded(vmc, [vmc_pose("Tra/Pos", str(n), (0, 0, 0)) for n in range(100)])
    assert (len(actors.names), axis.dropped, len(props.names), vmc.dropped) == (32, 8, 64, 36)


def test_deeply_nested_bundles_are_read():
    packet = vmc_pose("Tra/Pos", "Sword", (0, 0, 0))
    for _ in range(3000):
        packet = osc_bundle(packet)
    assert decoded(VmcDecoder(), [packet])[0].names == ("Sword",)


@given(damaged(b"Brekel_recording_start\tpc\t12\t../takes/Walk 1\t"))
def test_no_trigger_names_a_folder(datagram):
    trigger = trigger_or_none(datagram)
    name = trigger.take_name if trigger else ""
    assert not set(name) & set("/\\:\0")
    assert not name.startswith(".")


REQUESTS = osc_bundle(
    osc_message("/head_trackjointpos", "i", 2),
    osc_message("/head_requiredlength", "f", 100),
    osc_message("/head_pointhistorysize", "i", 7),
    osc_message("/head_gettuninginfo"),
)


@given(damaged(REQUESTS))
def test_synapse_answers_soundly_after_damaged_requests(datagram):
    synapse = SynapseEncoder(lambda: 0.0)
    synapse.take_requests(datagram)
    packets = synapse.replies() + synapse.packets(people_of(posed()))
    assert all(np.isfinite(values).all() for each in packets for *_, values in read_osc(each))
