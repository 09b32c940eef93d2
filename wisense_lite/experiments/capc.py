"""One definition for each table and figure of the CAPC paper, then four experiments of our own."""

from dataclasses import replace
from itertools import product
from typing import get_args

from wisense_lite.capc.augment import AUGMENTATIONS
from wisense_lite.capc.config import METHODS, Context
from wisense_lite.capc.diagnostics import layer_costs
from wisense_lite.experiments.experiment import Experiment
from wisense_lite.experiments.few_shot import CONTROLS
from wisense_lite.experiments.plan import UNTRAINED, Plan, Trials
from wisense_lite.experiments.tempo import INGREDIENTS
from wisense_lite.experiments.trials import untrained

FEW = (2, 4, 6)
ALL_SHOTS = (2, 4, 6, 8, 10, 12)


def table_1(plan: Plan) -> Trials:
    for (name, config), measure in product(plan.methods.items(), ("linear", "semi-supervised")):
        yield from plan.trained(name, config, ALL_SHOTS, measure)
    yield from plan.untrained(ALL_SHOTS, "supervised", method="supervised")
    yield from plan.controls(ALL_SHOTS)


def frozen(plan: Plan) -> Trials:
    """Table 1's linear half. With no encoder to fine-tune, more seeds and draws cost little."""
    for name, config in plan.methods.items():
        yield from plan.trained(name, config, ALL_SHOTS)
    yield from plan.controls(ALL_SHOTS)


def headline(plan: Plan) -> Trials:
    """Table 1's last row alone, which is what a laptop can afford at the paper's scale."""
    yield from plan.trained(plan.capc, METHODS[plan.capc], ALL_SHOTS)
    yield from plan.controls(ALL_SHOTS)


def table_2(plan: Plan) -> Trials:
    for name, config in plan.methods.items():
        yield from plan.trained(name, config, (10, 20))
    yield from plan.untrained((10, 20), "supervised", method="supervised")
    yield from plan.controls((10, 20))


def augmentation_pairs(plan: Plan) -> Trials:
    """A pair in either order has one key, so it is trained once."""
    names = [name for name in AUGMENTATIONS if plan.has_uplink or name != "dual_view"]
    for method, first, second in product(
        ("AutoFi", "Barlow Twins", "SimCLR", "CAPC"), names, names
    ):
        config = replace(METHODS[method], augmentations=tuple(sorted({first, second})))
        yield from plan.trained(method, config, [6], augmentation=first, partner=second)
    yield from plan.controls([6])


def context_losses(plan: Plan) -> Trials:
    capc = METHODS[plan.capc]
    variants = {
        plan.capc: capc,
        f"{plan.capc} with SimCLR": replace(capc, consistency="SimCLR", beta=100.0),
        f"{plan.capc} with AutoFi": replace(capc, consistency="AutoFi", beta=0.01),
    }
    for name, config in variants.items():
        yield from plan.trained(name, config, FEW)
    yield from plan.controls(FEW)


def horizons(plan: Plan) -> Trials:
    for name, horizon in product((plan.capc, "CPC"), (1, 2, 5, 9, 12, 13, 18)):
        yield from plan.trained(name, replace(METHODS[name], horizon=horizon), FEW, horizon=horizon)
    yield from plan.controls(FEW)


def betas(plan: Plan) -> Trials:
    for beta in (1.0, 10.0, 25.0, 50.0, 100.0, 200.0):
        yield from plan.trained(plan.capc, replace(METHODS[plan.capc], beta=beta), FEW, beta=beta)
    yield from plan.controls(FEW)


def windows(plan: Plan) -> Trials:
    for window in (10, 20, 50, 100, 200):
        (first, *_) = plan.untrained([6], window=window)
        costs = layer_costs(untrained(first.training, plan.split.pool.data))
        labels = {"window": window, "FLOPs": 2 * int(costs["multiply-adds"].sum())}
        for name in ("SimCLR", "CPC", "Barlow Twins", "AutoFi", plan.capc):
            horizon = 2 if METHODS[name].horizon else 0
            if horizon == 0 or window <= 50:  # prediction needs three windows or more
                config = replace(METHODS[name], window=window, horizon=horizon)
                yield from plan.trained(name, config, [6], "linear", **labels)
        yield from plan.untrained([6], "linear", UNTRAINED, **labels)
    for name in CONTROLS:
        yield from plan.features(name, [6])


def contexts(plan: Plan) -> Trials:
    for context, measure in product(get_args(Context), ("linear", "semi-supervised")):
        config = replace(METHODS[plan.capc], context=context)
        yield from plan.trained(f"{plan.capc} with {context}", config, [6], measure)
    yield from plan.controls([6])


def singular_values(plan: Plan) -> Trials:
    for name, config in plan.methods.items():
        yield from plan.trained(name, config, (), "singular values")
    yield from plan.untrained((), "singular values")


def t_sne(plan: Plan) -> Trials:
    yield from plan.trained(plan.capc, METHODS[plan.capc], (), "t-SNE")
    yield from plan.untrained((), "t-SNE")


def sharing(plan: Plan) -> Trials:
    yield from plan.trained(plan.capc, METHODS[plan.capc], FEW)
    yield from plan.trained(f"{plan.capc}, shared", replace(METHODS[plan.capc], shared=True), FEW)
    yield from plan.controls(FEW)


def released(plan: Plan) -> Trials:
    capc = METHODS[plan.capc]
    for measure in ("linear", "adapted"):
        yield from plan.trained(plan.capc, capc, FEW, measure)
        yield from plan.trained("as released", replace(capc, as_released=True), FEW, measure)
    yield from plan.controls(FEW)


def contents(plan: Plan) -> Trials:
    for name, config in plan.methods.items():
        yield from plan.trained(name, config, (), "contents")
    yield from plan.untrained((), "contents")


def beyond(plan: Plan) -> Trials:
    for measure in ("linear", "static removed", "pooled"):
        yield from plan.trained(plan.capc, METHODS[plan.capc], [6], measure)
        yield from plan.untrained([6], measure)
    alone = [f"{name} alone" for name in INGREDIENTS]
    for name in (*CONTROLS, "motion spectrum", *alone, "Tempo"):
        yield from plan.features(name, [6])


EXPERIMENTS = {
    "capc-table1": Experiment("few-shot accuracy in a new room", table_1, "table"),
    "capc-frozen": Experiment("the linear half of Table 1", frozen, "table"),
    "capc-headline": Experiment("CAPC's own row of Table 1", headline, "table"),
    "capc-table2": Experiment("transfer from signs to activities", table_2, "transfer"),
    "capc-table3": Experiment(
        "each augmentation", augmentation_pairs, "ablation", ("augmentation",)
    ),
    "capc-fig4": Experiment(
        "pairs of augmentations", augmentation_pairs, "ablation", ("augmentation", "partner")
    ),
    "capc-fig5": Experiment("three losses on the context", context_losses, "ablation"),
    "capc-fig6a": Experiment("how far ahead to predict", horizons, "ablation", ("horizon",)),
    "capc-fig6b": Experiment("the weight of prediction", betas, "ablation", ("beta",)),
    "capc-fig6c": Experiment("the window's length", windows, "ablation", ("window", "FLOPs")),
    "capc-fig7": Experiment("GRU, LSTM and RNN contexts", contexts, "ablation"),
    "capc-fig8": Experiment(
        "singular values of the embeddings", singular_values, "look", ("rank",)
    ),
    "capc-fig9": Experiment("a t-SNE map of the embeddings", t_sne, "look", ("class",)),
    "capc-sharing": Experiment("shared against unshared branches", sharing, "ablation"),
    "capc-released": Experiment("the paper against its released code", released, "ablation"),
    "capc-contents": Experiment("what each encoder keeps", contents, "look", ("quantity",)),
    "capc-beyond": Experiment("what beats the controls on unseen people", beyond, "people"),
}
