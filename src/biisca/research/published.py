"""Figures as the paper's Tables 1 and 2 print them, in percent. None of them was measured here."""

from typing import NamedTuple


class Published(NamedTuple):
    """A row of Table 2."""

    system: str
    accuracy: float | None
    f1: float
    precision: float | None = None
    recall: float | None = None


# The paper's own rows. It calls its F1 macro-averaged, which one above the accuracy on balanced data cannot be.
PAPER = {
    "sarc-balanced": Published("Bi-ISCA", 72.3, 75.7, 74.2, 77.6),
    "sarc-imbalanced": Published("Bi-ISCA", 71.9, 74.4, 73.0, 75.8),
    "twitter-by-pair": Published("Bi-ISCA", None, 91.7, 89.4, 94.8),
}
PAPER_TRAINING_PAIRS = {"sarc-balanced": 162_410, "sarc-imbalanced": 97_508, "twitter-by-pair": 6_992}
PAPER_PARAMETERS = 1_120_000

OTHERS = {
    "sarc-balanced": (
        Published("CNN-SVM (reply and personality)", 68.0, 68.0),
        Published("AMR", 69.5, 69.5, 74.8, 69.7),
        Published("Ghosh, Fabbri and Muresan 2017", None, 67.8, 68.2, 67.9),
        Published("CUE-CNN (reply and personality)", 70.0, 69.0),
        Published("MHA-BiLSTM (reply)", None, 77.5, 72.6, 83.0),
        Published("CASCADE (with personality)", 77.0, 77.0),
        Published("CASCADE (discourse only)", 68.0, 66.0),
    ),
    "sarc-imbalanced": (
        Published("CNN-SVM (reply and personality)", 69.0, 79.0),
        Published("CUE-CNN (reply and personality)", 73.0, 81.0),
        Published("MHA-BiLSTM (reply)", None, 56.8, 60.3, 53.7),
        Published("CASCADE (with personality)", 79.0, 86.0),
        Published("CASCADE (discourse only)", 68.0, 78.0),
    ),
    # The shared task's leaderboard, which the paper sets beside its own split by pair.
    "twitter-official": (
        Published("The task's baseline, LSTM with attention", None, 68.0, 70.0, 66.9),
        Published("BERT-large, BiLSTM and SVM", None, 73.4, 73.4, 73.5),
        Published("BERT, CNN and LSTM", None, 74.1, 74.2, 74.6),
        Published("RoBERTa and LSTM", None, 77.2, 77.3, 77.4),
        Published("RoBERTa-large", None, 79.0, 79.1, 79.4),
        Published("RoBERTa ensemble", None, 79.1, 79.2, 79.3),
        Published("BERT, BiLSTM, NeXtVLAD, ensemble, augmented data", None, 93.1, 93.2, 93.6),
    ),
}
