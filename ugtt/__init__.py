"""The uncertain-group t-test, stopping intentions, and a Bayesian seasonal trend."""

lazy from ugtt.groups.assumptions.labelled import (
    Calibration,
    Check,
    check_calibration,
    check_direct_effect,
)
lazy from ugtt.groups.assumptions.sensitivity import Sensitivity, sensitivity
lazy from ugtt.groups.assumptions.signs import AssumptionError
lazy from ugtt.groups.bounds import bounds
lazy from ugtt.groups.label_plan import labels_needed
lazy from ugtt.groups.means import group_means
lazy from ugtt.groups.means_result import GroupMeansResult
lazy from ugtt.groups.power import power, sample_size
lazy from ugtt.groups.probabilities import exaggerate, shift_base_rate
lazy from ugtt.groups.randomized_response import RandomizedResponse, randomized_response
lazy from ugtt.groups.result import Bounds, Contrast, TTestResult
lazy from ugtt.groups.simulation import simulate
lazy from ugtt.groups.ttest import ttest
lazy from ugtt.stopping.intention import StoppingIntention
lazy from ugtt.stopping.repeated import pocock_constant, repeated_testing_rate
lazy from ugtt.trend.dayton import read_dayton
lazy from ugtt.trend.fit import fit_seasonal_trend
lazy from ugtt.trend.result import SeasonalTrendFit
lazy from ugtt.trend.sampler import ConvergenceError

__all__ = [
    "AssumptionError",
    "Bounds",
    "Calibration",
    "Check",
    "Contrast",
    "ConvergenceError",
    "GroupMeansResult",
    "RandomizedResponse",
    "SeasonalTrendFit",
    "Sensitivity",
    "StoppingIntention",
    "TTestResult",
    "bounds",
    "check_calibration",
    "check_direct_effect",
    "exaggerate",
    "fit_seasonal_trend",
    "group_means",
    "labels_needed",
    "pocock_constant",
    "power",
    "randomized_response",
    "read_dayton",
    "repeated_testing_rate",
    "sample_size",
    "sensitivity",
    "shift_base_rate",
    "simulate",
    "ttest",
]
