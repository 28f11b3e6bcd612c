"""The workflow's stages run in this process, without Snakemake."""

from importlib import import_module
from pathlib import Path

import xarray as xr

from orbit_recovery._files.storage import write_result
from orbit_recovery._pipeline.claims.findings import CLAIM_COLUMNS, table_of
from orbit_recovery._pipeline.datasets import import_observations
from orbit_recovery._pipeline.estimates import invert_moments, solve_estimates
from orbit_recovery._pipeline.information import evaluate_divergences, evaluate_fisher
from orbit_recovery._pipeline.moments import estimate_moments
from orbit_recovery._pipeline.observations import simulate_observations
from orbit_recovery._pipeline.plan import Plan
from orbit_recovery._pipeline.signals import generate_signal


class Stages:
    def __init__(self, folder, **config):
        self.plan = Plan({"results_folder": str(folder), **config})
        self.root = Path(folder) / "experiments"

    def build(self, path):
        path = Path(path)
        if not path.exists():
            name, stage, *rest = path.with_suffix("").relative_to(self.root).parts
            result = self._compute(name, stage, *"".join(rest).split("."))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_result(result, path, {}, 0)
        return str(path)

    def file(self, name, stage):
        return self.build(self.plan.path(name, stage))

    def load(self, name, stage):
        return xr.load_dataset(self.file(name, stage))

    def tamper(self, name, stage, change):
        change(self.load(name, stage)).to_netcdf(self.plan.path(name, stage))

    def claims(self, figure):
        files = self.plan.claims_inputs(figure)
        inputs = {stage: [self.build(path) for path in paths] for stage, paths in files.items()}
        module = import_module(f"orbit_recovery._pipeline.claims.{self.plan.kind(figure)}")
        with module.check(**inputs, **self.plan.claims(figure)) as findings:
            return table_of(findings, CLAIM_COLUMNS).set_index("claim")

    def _compute(self, name, stage, first, shard=None):
        plan = self.plan
        if stage == "signal":
            return generate_signal(**plan.signal(name))
        if stage in ("fisher", "divergences"):
            evaluate = evaluate_fisher if stage == "fisher" else evaluate_divergences
            return evaluate(signal=self.file(name, "signal"), **plan.information(name))
        if stage == "observations" and name in plan.config.datasets:
            return import_observations(file=plan.config.datasets[name].file, **plan.dataset(name))
        if stage == "observations":
            inputs = {key: self.build(path) for key, path in plan.simulation_inputs(name).items()}
            return simulate_observations(**inputs, **plan.simulation(name))
        observations = self.file(name, "observations")
        if stage == "moments":
            return estimate_moments(observations=observations, **plan.shard(name, first))
        if first == "moments":
            return invert_moments(moments=self.file(name, f"moments/{shard}"))
        return solve_estimates(
            observations=observations, estimator=first, **plan.shard(name, shard)
        )
