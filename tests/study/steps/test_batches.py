"""No table or picture gives a model credit for recognising a batch, or hides a true signal."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hmean
from sklearn.metrics import recall_score, roc_auc_score

import netsvm
from netsvm.data.dataset import Dataset
from netsvm.evaluation.subsets import Population
from netsvm.outcomes.classes import TwoClasses
from netsvm.outcomes.judging import judge
from netsvm.outcomes.judging.absolute_risk import Occurrence, auc_over_time
from netsvm.outcomes.judging.confusion import class_rates
from netsvm.outcomes.judging.within_batches import Evened
from netsvm.report.contents import pictures
from netsvm.report.overview import genes_by_name
from tests.project import one

SIZE = 600
OUTCOMES = {
    "two": {"column": "two", "positive": 1},
    "three": {"column": "three"},
    "number": {"column": "number", "continuous": True},
    "follow-up": {"time": "years", "event": "died", "horizon": 2},
}


@pytest.fixture(autouse=True)
def few_bootstraps(monkeypatch):
    """No test here reads a test cohort's interval."""
    monkeypatch.setattr(judge, "BOOTSTRAPS", 20)


def plated(rng, has_signal, size=SIZE, plates=2):
    """The plate shifts the outcome and six genes. With a signal, three others follow the rest."""
    plate, own = np.arange(size) % plates, rng.normal(size=size)
    value = 2 * (plate % 2) - 1 + own
    X = pd.DataFrame(rng.normal(size=(size, 12))).add_prefix("gene")
    X += 3 * np.outer(plate % 2, np.arange(12) < 6)
    X += 2 * has_signal * np.outer(own, np.arange(12) > 8)
    time = 2 * rng.exponential(size=size) * np.exp(-1.5 * value)
    columns = {"two": 1 * (value > 0), "three": np.digitize(value, [-0.7, 0.7]), "number": value}
    columns |= {"years": time.clip(max=6), "died": 1 * (time < 6), "plate": plate}
    names = [f"s{number}" for number in rng.choice(10**9, size, replace=False)]
    return X.set_axis(names), pd.DataFrame(columns, names).assign(sex=rng.choice(["f", "m"], size))


def analysed(outcome, cohorts, **settings):
    X, sheets = ({name: own[part] for name, own in cohorts.items()} for part in (0, 1))
    model = {"estimator": {"number": "svr", "follow-up": "cox"}.get(outcome, "logistic"), "C": 1}
    return netsvm.evaluate(
        X,
        sheets,
        outcome=OUTCOMES[outcome],
        batch="plate",
        group=False,
        cohorts={name: {"role": "test"} for name in list(cohorts)[1:]},
        models={"m": model},
        progress=False,
        **{"validation": {"repeats": 1}} | settings,
    )


def merits(found):
    """Give what a reader sees in the outputs, each as a number that is 0 for a worthless model."""
    tables, drawn, seen = found.tables, pictures(found._results), {}
    for cohort, rows in tables["curves"].groupby("cohort"):
        free = rows.query("time <= 2").groupby("risk")["survival"].last()
        seen["curves", cohort] = free["low"] - free["high"]
    for cohort, rows in tables["auc_over_time"].groupby("cohort"):
        seen["AUC over time", cohort] = rows["auc"].mean() - 0.5
    for cohort, rows in tables["classes"].groupby("cohort"):
        seen["rates", cohort] = (rows["sensitivity"] + rows["specificity"] - 1).mean()
    for cohort, rows in tables["calibration"].query("group > 0").groupby("cohort"):
        observed = rows.groupby("group")["observed"].mean()
        seen["calibration", cohort] = observed.tail(2).mean() - observed.head(2).mean()
    for row in tables["survival"].query("metric == 'hazard_ratio_per_sd'").itertuples():
        seen["hazard ratio", row.cohort] = np.log(row.estimate)
    for row in tables["transfer"].query("metric in ['auc', 'c_index', 'spearman']").itertuples():
        seen[row.metric, row.cohort] = row.estimate - (row.metric != "spearman") / 2
    groups = tables["gene_profiles"].groupby("group")["outcome"].mean()
    seen["gene profiles", "a"] = groups[5:].mean() - groups[:5].mean()
    if picture := drawn.get("a/none/m/predictions"):
        points = picture.numbers.loc[picture.numbers.index.repeat(picture.numbers["patients"])]
        seen["predictions", "a"] = points["observed"].corr(points["predicted"])
    return seen


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_plate_alone_shows_no_merit_here_or_elsewhere_and_a_signal_does(outcome):
    def mean_merits(has_signal):
        streams = map(np.random.default_rng, range(2))
        studies = ({name: plated(rng, has_signal) for name in "ab"} for rng in streams)
        return pd.DataFrame(merits(analysed(outcome, own)) for own in studies).mean()

    noise, signal = mean_merits(False), mean_merits(True)
    assert {cohort for _, cohort in noise.index} == {"a", "b"}
    assert (noise.abs() < 0.11).all(), noise
    assert (signal > 0.2).all(), signal


def test_the_genes_and_the_subgroups_owe_nothing_to_the_plate():
    X, sheet = plated(np.random.default_rng(0), has_signal=False)
    X["gene11"] += 0.7 * (sheet["number"] - 2 * sheet["plate"])
    found = analysed("two", {"a": (X, sheet)}, subgroups=["sex"])
    assert found.tables["gene_weights"]["gene"][0] == "gene11"
    within = found.tables["subgroups"].query("metric == 'auc_within_batches'")["estimate"]
    drawn = pictures(found._results)["a/none/m/subgroups"].numbers["estimate"]
    assert list(drawn) == list(within)


@pytest.mark.parametrize("has_signal", [False, True])
def test_a_signature_replicates_only_by_a_signal(has_signal):
    cohort = plated(np.random.default_rng(0), has_signal)
    stability = {"selectors": ["ttest"], "size": [3], "pairs": 3}
    table = analysed("two", {"a": cohort}, stability=stability).tables["stability"]
    assert table["replication"].max() > 2 if has_signal else abs(table["replication"].max()) < 1


def test_the_halves_of_a_batch_are_centred_apart():
    X, sheet = plated(np.random.default_rng(0), has_signal=False, size=60)
    data = Dataset.build({"expression": X}, TwoClasses(), label=sheet["two"], batch=sheet["plate"])
    for half in Population(data).split(2, np.random.default_rng(0)):
        assert abs(half.choosing.values.mean(axis=0)).max() < 1e-9
        assert abs(half.testing.values.mean(axis=0)).max() < 1e-9


def test_an_external_auc_is_the_batches_own_by_van_elterens_weights():
    rng = np.random.default_rng(0)
    cohorts = {"a": plated(rng, True, 100), "b": plated(rng, True, 200, plates=3)}
    tables = analysed("two", cohorts).tables
    scored = tables["external_predictions"].join(cohorts["b"][1], on="sample").groupby("plate")
    each = [roc_auc_score(own["two"], own["decision"]) for _, own in scored]
    found = one(tables["transfer"], "estimate", metric="auc")
    cases, sizes = scored["two"].sum(), scored.size()
    assert found == pytest.approx(np.average(each, weights=cases * (sizes - cases) / (sizes + 1)))


def test_plates_that_are_the_folds_show_no_merit_either():
    cohort = plated(np.random.default_rng(0), has_signal=False, plates=6)
    seen = merits(analysed("follow-up", {"a": cohort}, validation={"leave_one_batch_out": True}))
    assert max(seen.values()) < 0.12, seen


def test_a_class_on_its_own_plate_is_named_and_the_others_are_judged():
    cohorts = {name: plated(np.random.default_rng(n), True, 300, 3) for n, name in enumerate("ab")}
    for _, sheet in cohorts.values():
        sheet["three"] = sheet["two"].mask(sheet["plate"] == 2, 2)
    with pytest.warns(netsvm.NetsvmWarning, match="class '2' shares no batch"):
        tables = analysed("three", cohorts).tables
    assert one(tables["performance"], "low", metric="auc_within_batches") > 0.6
    assert one(tables["transfer"], "low", metric="auc") > 0.6


def test_small_batches_stay_whole_in_the_folds_and_show_a_signal():
    X, sheet = plated(np.random.default_rng(0), has_signal=True, size=240, plates=60)
    tables = analysed("two", {"a": (X, sheet)}).tables
    folds = tables["predictions"].set_index("sample")["fold"]
    assert (folds.groupby(sheet["plate"]).nunique() == 1).all()
    assert one(tables["performance"], "low", metric="auc_within_batches") > 0.6


def test_a_class_that_is_its_plate_gets_no_figure_and_a_caution():
    X, sheet = plated(np.random.default_rng(0), has_signal=False, size=100)
    found = analysed("two", {"a": (X, sheet.assign(two=sheet["plate"]))})
    assert "cannot be told from the batch" in found._repr_html_()
    assert "Caution" in genes_by_name(found._results, found._results.choices[0])
    assert not {"a/none/performance", "a/none/m/roc"} & set(found.figures)


def confounded(seed, size=SIZE):
    rng = np.random.default_rng(seed)
    batch = rng.choice(3, size, p=[0.5, 0.3, 0.2])
    y = 1.0 * (rng.random(size) < 0.2 + 0.3 * batch)
    return y, y + rng.normal(size=size), batch


@pytest.mark.parametrize("seed", range(5))
def test_evened_rates_are_the_batches_own_by_their_overlap(seed):
    y, score, batch = confounded(seed)
    called = 1 * (score + batch > 1.5)
    weights = Evened(Occurrence(y), batch).weights
    found = class_rates("ab", y.astype(int), called, weights)["sensitivity"]
    each = [recall_score(y[batch == n], called[batch == n], average=None) for n in range(3)]
    overlap = [hmean(np.bincount(y[batch == n].astype(int))) for n in range(3)]
    assert list(found) == pytest.approx(np.average(each, axis=0, weights=overlap))


def test_a_batchs_only_survivor_stands_for_few_patients():
    y = np.concatenate([np.arange(100) % 2, np.arange(100) > 0])
    weights = Evened(Occurrence(1.0 * y), np.arange(200) // 100).weights
    assert weights[100:].sum() < 0.05 * weights.sum()


def test_right_risks_that_ignore_the_batch_stay_right():
    y, score, batch = confounded(0, 20_000)
    risk = 1 / (1 + (1 / y.mean() - 1) * np.exp(0.5 - score))
    table = Evened(Occurrence(y), batch).calibration(risk)
    assert list(table["observed"]) == pytest.approx(list(table["expected"]), abs=0.025)


def test_batches_that_are_the_classes_give_no_rates():
    y = np.arange(100) % 2
    event = Evened(Occurrence(1.0 * y), y)
    assert "sensitivity" not in class_rates("ab", y, y, event.weights)
    with pytest.raises(netsvm.NetsvmError, match="batches that have both"):
        event.calibration(y * 0.5)


def test_the_auc_over_time_is_the_batches_own_by_their_sizes():
    _, score, batch = confounded(0)
    time = np.random.default_rng(1).exponential(size=SIZE) * np.exp(-score)
    table = auc_over_time(time, np.ones(SIZE), [(np.arange(SIZE), score + batch)], batch)
    moment, found = table.iloc[3]
    each = [roc_auc_score(time[batch == n] <= moment, score[batch == n]) for n in range(3)]
    assert found == pytest.approx(np.average(each, weights=np.bincount(batch)))
