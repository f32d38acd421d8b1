"""Damage inside records whose checksums are then made right again, for `support.fuzzing.fuzzer`."""

import struct

from livebody.engine.takes.format.records import MARK, RecordSplitter, pack_record

from .mutations import BINARY_MUTATIONS, JSON_MUTATIONS

_ODD_TIMES = (float("nan"), float("inf"), -1.0, 0.0, 5e-324, 1e-9, 0.5, 60.0, 1e5, 1e17, 1e308)
_ODD_STREAMS = ("", "main", "hands", "colour", "depth depth", "running", "走" * 200)
_ODD_FLOATS = (float("nan"), float("inf"), 0.0, 1e-40, 1e-6, -1.0, 3.0, 29.0, 9e5, 3e38)


def _resealing(change):
    """`change` takes a Random and a list of records, and alters the list."""

    def mutation(random, data):
        records = RecordSplitter().feed(data)
        if not records:
            return data
        change(random, records)
        return data.partition(MARK)[0] + b"".join(map(pack_record, records))

    return mutation


def _place(random, records):
    """Each kind is as likely as any other, however few there are of it."""
    kind = random.choice(sorted({record.kind for record in records}))
    return random.choice([n for n, record in enumerate(records) if record.kind == kind])


@_resealing
def damage_payload(random, records):
    payload = records[place := _place(random, records)].payload
    mutations = JSON_MUTATIONS if payload[:1] in (b"{", b"[") else BINARY_MUTATIONS
    records[place] = records[place]._replace(payload=random.choice(mutations)(random, payload))


@_resealing
def fill_a_field(random, records):
    """The same floats, counted from the end, in one record or in all that are like it."""
    chosen = records[_place(random, records)]
    filling = struct.pack("<f", random.choice(_ODD_FLOATS)) * random.choice((1, 3, 4, 80, 400))
    back = random.randint(0, len(chosen.payload))
    in_all = random.random() < 0.7
    for place, record in enumerate(records):
        if record is chosen or (in_all and record.kind == chosen.kind):
            start = max(len(record.payload) - back, 0)
            filled = record.payload[:start] + filling + record.payload[start + len(filling) :]
            records[place] = record._replace(payload=filled[: len(record.payload)])


@_resealing
def damage_header(random, records):
    field, values = random.choice(
        [("time", _ODD_TIMES), ("stream", _ODD_STREAMS), ("kind", [r.kind for r in records])]
    )
    place = _place(random, records)
    records[place] = records[place]._replace(**{field: random.choice(values)})


@_resealing
def rescale_times(random, records):
    factor, shift = random.choice((1e-300, 1e-6, 0.01, 1, 100)), random.choice((0, 0, 50, 1e12))
    records[:] = [record._replace(time=record.time * factor + shift) for record in records]


@_resealing
def move_records(random, records):
    start = random.randrange(len(records))
    moved = records[start : start + random.choice((1, 2, len(records)))]
    del records[start : start + len(moved) * random.randrange(2)]
    place = random.randint(0, len(records))
    records[place:place] = moved * random.randrange(3)


RECORD_MUTATIONS = (
    *BINARY_MUTATIONS[:4],
    *[damage_payload, fill_a_field] * 5,
    *[damage_header, rescale_times, move_records] * 2,
)
