"""Calibrate, tune and compare Python functions, and read perfcal's models. The manual's page is docs/python.md."""

# Nothing here may import NumPy or a framework: a worker must first set the thread counts that they read.
from perfcal._autotune import Autotuner, autotune
from perfcal._database import Database, Placement, open
from perfcal._errors import Error, Failure, NoModel
from perfcal._measuring import Qualification, Tuned, calibrate, qualify, tune
from perfcal._model import Model, Prediction

__all__ = [
    "Autotuner",
    "Database",
    "Error",
    "Failure",
    "Model",
    "NoModel",
    "Placement",
    "Prediction",
    "Qualification",
    "Tuned",
    "autotune",
    "calibrate",
    "open",
    "qualify",
    "tune",
]
