import json
import random

import pytest

from biisca.research.corpora import FILES


def conversation(generator, number, turns):
    label = number % 2

    def text(length):
        return " ".join("".join(generator.choices("abcdefg", k=3)) for _ in range(length))

    context = [text(45 if number % 11 == 0 else 5) for _ in range(turns)]
    return context, f"{'oh wonderful' if label else 'thank you'} {text(4)}", label


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    """Made-up corpora in the real ones' formats, in which a reply's opening tells its label."""
    data, generator = tmp_path_factory.mktemp("data"), random.Random(0)
    for corpus, names in FILES.items():
        for name, size in zip(names, (60, 24), strict=True):
            rows = []
            for number in range(size):
                context, reply, label = conversation(generator, number, 1 if corpus == "sarc" else 2)
                figlang = {"context": context, "response": reply, "label": "SARCASM" if label else "NOT_SARCASM"}
                rows.append({"context": context, "reply": reply, "label": label} if corpus == "sarc" else figlang)
            (data / name).parent.mkdir(exist_ok=True)
            (data / name).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return data
