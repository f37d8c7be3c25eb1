"""`convert --format pyroscope` and `parca`. The types and limits are from those servers' source."""

import gzip
import random
from collections import Counter

import pytest

from support.paths import CAPTURES
from support.storefront import STOREFRONT

MOST_SAMPLES, MOST_BYTES = 16000, 4 << 20
RARE = "[rare stacks]"
EVENTS = CAPTURES / "cs-mix/cpu.nettrace.zst"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def encode(*fields):
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields
    )


def read_varint(data, at):
    number = shift = 0
    while data[at] & 128:
        number, shift, at = number | (data[at] & 127) << shift, shift + 7, at + 1
    return number | data[at] << shift, at + 1


def decode(data):
    fields, at = {}, 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields.setdefault(key >> 3, []).append(value)
    return fields


def numbers(packed):
    at = 0
    while at < len(packed):
        number, at = read_varint(packed, at)
        yield number


class Profile:
    def __init__(self, file):
        data = gzip.decompress(file.read_bytes())
        fields = decode(data)
        strings = [text.decode() for text in fields[6]]
        functions = {f[1][0]: strings[f[2][0]] for f in map(decode, fields[5])}
        locations = {
            place[1][0]: [functions[decode(line)[1][0]] for line in place[4]]
            for place in map(decode, fields[4])
        }
        # Parca refuses any other numbering.
        for ids in (functions, locations, [decode(mapping)[1][0] for mapping in fields[3]]):
            assert list(ids) == list(range(1, len(ids) + 1))
        weight, period = decode(fields[1][1]), decode(fields[11][0])
        self.type = ":".join(strings[part[key][0]] for part in (weight, period) for key in (1, 2))
        self.size, self.has_duration = len(data), 10 in fields
        self.samples, self.labels = [], set()
        for sample in map(decode, fields[2]):
            stack = tuple(name for place in numbers(sample[1][0]) for name in locations[place])
            self.samples.append((stack, list(numbers(sample[2][0]))[1]))
            self.labels |= {strings[decode(label)[1][0]] for label in sample.get(3, [])}

    def weights(self, key=lambda stack: stack):
        return sums(self.samples, key)


def sums(samples, key):
    found = Counter()
    for stack, weight in samples:
        found[key(stack)] += weight
    return found


@pytest.mark.parametrize(
    ("server", "what", "profile_type", "has_duration"),
    [
        ("pyroscope", "-mcpu", "process_cpu:cpu:nanoseconds:cpu:nanoseconds", True),
        ("pyroscope", "-mwall", "wall:wall:nanoseconds:wall:nanoseconds", True),
        ("pyroscope", "-malloc", "memory:alloc_space:bytes:space:bytes", True),
        ("pyroscope", "-mcontention", "mutex:delay:nanoseconds:contentions:count", True),
        ("pyroscope", "-mexceptions", "exception:exception:count:cpu:nanoseconds", True),
        ("parca", "-mcpu", "process_cpu:cpu:nanoseconds:cpu:nanoseconds", True),
        ("parca", "-mwall", "fgprof:time:nanoseconds:wallclock:nanoseconds", True),
        ("parca", "-malloc", "memory:alloc_space:bytes:space:bytes", True),
        ("parca", "-mcontention", "mutex:delay:nanoseconds:contentions:count", False),
        ("parca", "--heap", "memory:inuse_space:bytes:space:bytes", False),
    ],
)
def test_a_server_gets_a_type_that_it_knows(
    tracelift, tmp_path, server, what, profile_type, has_duration
):
    capture = EVENTS if what in ("-mcontention", "-mexceptions") else STOREFRONT
    tracelift("convert", capture, what, "-o", "plain.pb.gz", cwd=tmp_path)
    options = ["--format", server, "-o", "up.pb.gz", "--label=host=a"]
    said = tracelift("convert", capture, what, *options, cwd=tmp_path)
    plain, upload = Profile(tmp_path / "plain.pb.gz"), Profile(tmp_path / "up.pb.gz")
    name, types = profile_type.split(":", 1)
    assert (upload.type, upload.has_duration) == (types, has_duration)
    assert f"__name__={name}" in said.stdout
    assert upload.weights() == plain.weights()
    assert upload.labels == ({"host", "type"} if what == "-mexceptions" else {"host"})


def write_profile(file, samples):
    """A frame is a function's number and a line."""
    frames = sorted({frame for stack, _ in samples for frame in stack})
    ids = {frame: number for number, frame in enumerate(frames, 1)}
    count = frames[-1][0] + 1
    strings = ["", "cpu", "nanoseconds", "a.cs", *(f"F{number}" for number in range(count))]
    file.write_bytes(
        encode(
            *((5, encode((1, n + 1), (2, n + 4), (4, 3))) for n in range(count)),
            (1, encode((1, 1), (2, 2))),
            *(
                (2, encode((1, b"".join(varint(ids[frame]) for frame in stack)), (2, weight)))
                for stack, weight in samples
            ),
            *((4, encode((1, ids[f]), (4, encode((1, f[0] + 1), (2, f[1]))))) for f in frames),
            *((6, text.encode()) for text in strings),
        )
    )


def fitted(tracelift, tmp_path, samples):
    write_profile(tmp_path / "big.pb", samples)
    result = tracelift.json("convert", "big.pb", "--format=pyroscope", "-oup.pb.gz", cwd=tmp_path)
    assert [warning["code"] for warning in result["warnings"]] == ["STACKS_MERGED"]
    upload = Profile(tmp_path / "up.pb.gz")
    assert len(upload.samples) <= MOST_SAMPLES and upload.size <= MOST_BYTES
    return upload


def names(stack):
    return tuple(f"F{function}" for function, _ in stack)


def test_stacks_that_differ_only_in_lines_keep_all_their_functions(tracelift, tmp_path):
    samples = [(((n % 7, 1), (7, n // 200 + 1), (8, n % 200 + 1)), n + 1) for n in range(20000)]
    assert fitted(tracelift, tmp_path, samples).weights() == sums(samples, names)


@pytest.mark.once
@pytest.mark.parametrize(("count", "depth"), [(20000, 4), (2300, 950)], ids=["many", "large"])
def test_light_stacks_lose_their_callers_and_keep_their_leaves(tracelift, tmp_path, count, depth):
    pool = [(function, 1) for function in range(3000)]
    chance = random.Random(1)
    samples = [(((n % 50, 1), *chance.choices(pool, k=depth)), n + 1) for n in range(count)]
    upload = fitted(tracelift, tmp_path, samples)
    assert upload.weights(lambda stack: stack[0]) == sums(samples, lambda stack: names(stack)[0])
    whole = {stack: weight for stack, weight in upload.samples if stack[-1] != RARE}
    assert len(whole) > count / 2
    assert whole == sums(samples[-len(whole) :], names)


def test_more_leaves_than_fit_keep_the_total(tracelift, tmp_path):
    samples = [(((n + 1, 1), (0, 1)), n + 1) for n in range(17000)]
    weights = fitted(tracelift, tmp_path, samples).weights()
    assert sum(weights.values()) == 17000 * 17001 // 2
    assert weights["F17000", "F0"] == 17000
