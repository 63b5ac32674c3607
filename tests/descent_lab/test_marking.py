import json

import pandas as pd
import pytest

from descent_lab.marking import main
from tests.core.loops.students import Student, table


@pytest.fixture
def folder(tmp_path, monkeypatch):
    x, y = table("linear")
    monkeypatch.chdir(tmp_path)
    (hand_ins := tmp_path / "hand-ins" / "late").mkdir(parents=True)
    pd.DataFrame({"area": x[:, 0], "age": x[:, 1], "price": y}).to_csv("table.csv", index=False)
    right = Student(alpha=0.01, style="epochs", closes=True).output(x, y)
    (hand_ins.parent / "a.txt").write_text(right)
    (hand_ins.parent / "b.txt").write_text(Student(alpha=0.01, bug="sum-not-mean").output(x, y))
    (hand_ins.parent / "c.png").write_bytes(bytes(range(256)) * 9)
    (hand_ins.parent / ".DS_Store").write_bytes(b"\0")
    (hand_ins / "d.txt").write_text(right, encoding="utf-16", newline="\r\n")  # as PowerShell saves
    (hand_ins / "e.txt").write_text("")


@pytest.mark.usefixtures("folder")
def test_a_folder_gets_a_line_for_each_hand_in(capsys):
    assert main(["table.csv", "hand-ins", "--learning-rate", "0.01"]) == 0
    out, err = capsys.readouterr()
    assert [line.split()[:3] for line in out.splitlines()] == [
        ["hand-ins/a.txt", "right", "correct"],
        ["hand-ins/b.txt", "wrong", "sum-not-mean"],
        ["hand-ins/c.png", "?", "unreadable"],
        ["hand-ins/late/d.txt", "right", "correct"],
        ["hand-ins/late/e.txt", "?", "unreadable"],
    ]
    assert "The target 'price' is a guess" in err


@pytest.mark.usefixtures("folder")
def test_json_has_what_python_gives_and_a_pattern_is_expanded(capsys):
    assert main(["table.csv", "--target", "price", "hand-ins/[ab].txt", "--json"]) == 0
    first, second = json.loads(capsys.readouterr().out)
    assert list(first) == ["file", "name", "is_right", "message", "findings"]
    assert (first["is_right"], first["findings"]["learning_rate"]) == (True, 0.01)
    assert second["findings"]["learning_rate"] == 0.47


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["table.csv", "z.txt"], "no file named 'z.txt'"),
        (["none.csv", "hand-ins"], "Cannot read 'none.csv'"),
        (["table.csv"], "descent-lab check --help"),
        (["table.csv", "table.csv"], "the table itself"),
        (["table.csv", "hand-ins", "--lambda", "1"], "needs a penalized model"),
        (["table.csv", "hand-ins", "--model", "ridge", "--lambda", "best"], "--lambda"),
    ],
)
def test_a_refusal_comes_before_any_line(arguments, cause, capsys):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), cause in err) == ("", 1, True)
