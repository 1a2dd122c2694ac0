"""Procedures: each picks thresholds for any method's nested sets."""

# Importing a predictor registers it, so that a saved one of any kind can be loaded.
from cp4gen.calibrate.conditional import ConditionalPredictor as ConditionalPredictor
from cp4gen.calibrate.online import OnlinePredictor as OnlinePredictor
from cp4gen.calibrate.risk_predictor import RiskPredictor as RiskPredictor
from cp4gen.calibrate.split import SplitPredictor as SplitPredictor
