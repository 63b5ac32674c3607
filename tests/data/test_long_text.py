"""No pattern that reads a user's text takes time that grows faster than the text.

Nothing here is timed. Each input is as long as is allowed, so a pattern that backtracks would take
hours, and is stopped by a limit hundreds of times what the reading needs.
"""

import signal

import pytest

from core.errors import InputError
from core.settings import Settings
from data.lessons import read_lesson
from data.preparing.prepare import prepare
from data.printouts import MOST_CHARACTERS, read_printout
from data.reading import read_table
from data.reading.limits import MAX_LINE_BYTES
from ui.lessons.text import article

# A start, a piece to repeat, and an end that spoils the match.
PUMPS = [
    ("", "1", "x"),
    ("", "1.", "x"),
    ("A ", "a ", "b"),
    ("a b c", " the", "\x01"),
    ("", "summary ", "|"),
    ("a", "_", "!"),
    ("a", "/", " b"),
    ("a", " ", "b"),
    ("", "[", "1"),
    ("", "$a ", "\\"),
]


ROWS = [f"{i * 7 % 13}@{i * i % 17}@{i % 5}" for i in range(30)]
PLACES = {
    "name": ["{}@b@y", *ROWS],
    "title": ["{}", "a@b@y", *ROWS],
    "unit": ["a@b@y", "{}@kg@m", *ROWS],
    "last cell": ["a@b@y", *ROWS, "{}@1@2"],
    "footer": ["a@b@y", *ROWS, "", "{}"],
}


@pytest.fixture(autouse=True)
def stop_if_it_hangs():
    def stop(*_):
        raise TimeoutError

    earlier = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, 60)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, earlier)


def pumped(pump, length):
    start, piece, end = pump
    return start + piece * (length // len(piece) - 50) + end


@pytest.mark.parametrize("pump", PUMPS)
def test_pasted_iterates(pump):
    with pytest.raises(InputError):
        read_printout(pumped(pump, MOST_CHARACTERS), 2, 10)


@pytest.mark.parametrize("pump", PUMPS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("separator", ", ")
@pytest.mark.slow
def test_a_table(separator, place, pump):
    text = "\n".join(PLACES[place]).replace("@", separator).format(pumped(pump, MAX_LINE_BYTES))
    try:
        outcome = len(prepare(read_table(text.encode()), Settings(safeguards=True)))
    except InputError as refusal:
        outcome = str(refusal)
    assert outcome in range(29, 33) or len(outcome) < 2000


@pytest.mark.parametrize("pump", PUMPS)
@pytest.mark.slow
def test_a_lesson(pump, tmp_path):
    body = pumped(pump, 50_000)
    (file := tmp_path / "a.md").write_text(
        f'+++\ntitle = "A"\n+++\n## Predict\n{body}\n## Try\n## Why'
    )
    assert len(article(read_lesson(file), is_live=True)) > len(body) / 2
