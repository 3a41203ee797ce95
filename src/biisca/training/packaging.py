"""From a trained network to a calibrated model."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biisca import __version__
from biisca.analysis.calibrating import fit_calibration
from biisca.detection.calibration import Calibration
from biisca.detection.detector import Detector
from biisca.detection.folder import Model
from biisca.text.pairs import PreparedPairs
from biisca.training.blueprint import Blueprint
from biisca.training.export import check_graph, export_graph
from biisca.training.network import BiIsca

_CHECKED_PAIRS = 200


def package(
    blueprint: Blueprint, dev: PreparedPairs, labels: NDArray[np.bool_], *, base_rate: float, provenance: dict[str, Any]
) -> Model:
    """Export, check the export against PyTorch, and calibrate the very graph that ships on the dev pairs."""
    blueprint.before_export()
    (settings,) = (part.settings for part in blueprint.network.modules() if isinstance(part, BiIsca))
    sample = blueprint.tokeniser.encode(dev.contexts[:_CHECKED_PAIRS], dev.replies[:_CHECKED_PAIRS])
    graph = export_graph(blueprint.network, sample)
    check_graph(graph, blueprint.network, sample, blueprint.settings.batch_size)
    model = Model(
        graph=blueprint.after_export(graph),
        tokeniser=blueprint.tokeniser.to_json().encode(),
        settings=blueprint.settings,
        calibration=Calibration(),
        base_rate=base_rate,
        provenance={
            "biisca": __version__,
            **blueprint.provenance,
            "network": asdict(settings),
            "phrase_share": blueprint.phrase_share,
            **provenance,
        },
    )
    logits = Detector(model).read_prepared(replace(dev, statuses=["ok"] * len(labels))).logits
    return replace(model, calibration=fit_calibration(logits, labels))
