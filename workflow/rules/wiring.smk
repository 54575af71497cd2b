# The inputs and settings that depend on the config. netsvm/study/plan.py makes the choices.


def tags():
    """Give the study's tags. They hash the inputs, so wait for any that a rule may yet make."""
    if IS_MODULE or study.missing:
        checkpoints.inputs.get()
    return study.tags


def meaning(tag):
    with one_message():
        return study.tags[tag]


def case_of(wildcards):
    return meaning(wildcards.cohort), meaning(wildcards.network)


def model_of(wildcards):
    return plan.model(meaning(wildcards.cohort), meaning(wildcards.model))


def users_files(section):
    """The user's files count by their contents, which are in the tags, and not by their dates."""
    return [ancient(path) for path in study.declared(section)]


def files_of(section):
    return inputs_of(section, study.files)


def tagged(rule, cohort, network, **others):
    """Give the outputs of a rule for a cohort and a network, which are named without tags."""
    cohort, network = study.tags.cohort[cohort], study.tags.network[network]
    return expand(rule.output, cohort=cohort, network=network, **others)


def joined(lists):
    return [path for paths in lists for path in paths]


# Cohorts and networks


def cohort_spec(wildcards):
    return study.config.cohorts[meaning(wildcards.cohort)]


def network_spec(wildcards):
    return study.config.networks[meaning(wildcards.network)]


def all_cohorts(wildcards):
    return expand(rules.cohort.output, cohort=map(study.tags.cohort.get, study.config.cohorts))


def networks(names):
    return expand(rules.network.output, network=[study.tags.network[name] for name in names])


def all_networks(wildcards):
    return networks(study.config.networks)


def own_network(wildcards):
    return networks([meaning(wildcards.network)] if study.config.networks else [])


def identifiers(wildcards):
    wanted = [study.tags.identifiers] if study.config.identifiers else []
    return expand(rules.identifiers.output, identifiers=wanted)


def shared_patients(wildcards):
    return expand(rules.shared_patients.output, cohorts=study.tags.cohorts)


def dataset(cohort, network):
    """Give a cohort or a pool as it is analysed on a network."""
    if cohort in plan.pools:
        return tagged(rules.pool, cohort, network)
    if plan.sharing_genes_with(cohort, network):
        return tagged(rules.common_genes, cohort, network)
    return tagged(rules.align, cohort, network)


def datasets(cohorts, network_names):
    return joined(dataset(cohort, network) for cohort in cohorts for network in network_names)


def own_dataset(wildcards):
    return dataset(*case_of(wildcards))


def sharing_genes(wildcards):
    others = plan.sharing_genes_with(*case_of(wildcards))
    return joined(tagged(rules.align, *case) for case in others)


def pool_members(wildcards):
    pool, network = case_of(wildcards)
    return datasets(plan.pools[pool], [network])


def test_cohorts(wildcards):
    cohort, network = case_of(wildcards)
    return datasets(plan.test_cohorts(cohort), [network])


def findings(wildcards):
    return expand(rules.check.output, study=tags().study)


# Models


def kernel_networks(wildcards):
    return networks(plan.kernel_networks(meaning(wildcards.kernel), meaning(wildcards.network)))


def of_model(rule, cohort, network, model, **others):
    kernel, model = study.tags.kernel[model], study.tags.model[model]
    return tagged(rule, cohort, network, kernel=kernel, model=model, **others)


def scattered(outputs, count, per_small_job):
    """Divide repeats or draws among jobs. `outputs` gives the files of some spans of them."""
    folder = Path(outputs(["1-1"])[0]).parent
    finished = [path.stem for path in folder.glob("[0-9]*.pickle")]
    return outputs(list(spans(count, per_small_job if study.small_jobs else count, finished)))


def folds_of(cohort, network):
    return joined(
        scattered(
            lambda parts: of_model(rules.cross_validate, cohort, network, model, repeats=parts),
            len(plan.repeats),
            per_small_job=1,
        )
        for model in plan.validated_models(cohort)
    )


def all_controls(wildcards):
    contenders = set()
    if plan.waits_for_contenders:
        contenders = load(Path(checkpoints.contenders.get(**wildcards).output[0]))
    repeats = f"1-{len(plan.repeats)}"
    return joined(
        scattered(
            lambda parts: of_model(
                rules.control, *case, model, repeats=repeats, kind=kind, draws=parts
            ),
            count,
            per_small_job=4,
        )
        for case in plan.cases
        for model in plan.validated_models(case[0])
        for kind, count in plan.controls(model, (*case, model) in contenders).items()
    )


def fits_of(cohort, network):
    return joined(of_model(rules.fit, cohort, network, one) for one in plan.fitted_models(cohort))


def all_fits(wildcards):
    return joined(fits_of(*case) for case in plan.cases)


def accuracy_results(wildcards):
    """List the results of all the steps on models."""
    found = []
    for cohort, network in plan.cases:
        found += folds_of(cohort, network)
        if plan.validated_models(cohort):
            found += tagged(rules.survival, cohort, network, study=wildcards.study)
        found += fits_of(cohort, network)
        if plan.tests_gene_sets():
            found += tagged(rules.gene_sets, cohort, network, study=wildcards.study)
        if plan.fitted_models(cohort) and plan.test_cohorts(cohort):
            found += tagged(rules.transfer, cohort, network, study=wildcards.study)
    return found


# The stability of signatures


def stability_inputs(wildcards):
    """One cohort comes with its kernel. Two get theirs in the job, on the genes of both."""
    group, network = meaning(wildcards.group), meaning(wildcards.network)
    inputs = {"cohorts": datasets(group, [network]), "kernel": [], "network": [], "shared": []}
    if len(group) == 1:
        kernel = tagged(rules.kernel, group[0], network, kernel=study.tags.stability_kernel)
        return inputs | {"kernel": kernel}
    return inputs | {"network": own_network(wildcards), "shared": shared_patients(wildcards)}


def stability_results(wildcards):
    found = []
    for network in study.tags.network.values():
        for group, tag in study.tags.group.items():
            names = {"group": tag, "network": network, "stability": study.tags.stability}
            found += expand(rules.stability.output, **names)
            for kind, count in plan.stability_controls(group).items():
                output = rules.stability_control.output
                found += scattered(
                    lambda parts: expand(output, kind=kind, draws=parts, **names),
                    count,
                    per_small_job=100 if kind == "random_signature" else 10,
                )
    return found


# The report


def whole_config(wildcards):
    meaning(wildcards.study)
    return study.config


def finished_report(wildcards):
    """Snakemake asks this first, so here the run is refused if it would harm a user's file."""
    with one_message():
        study.refuse_early(rules_may_make_inputs=IS_MODULE)
    tag = tags().study
    with one_message():
        study.set_dates(Path(rules.checked.output[0]))
    return expand(rules.report.output, study=tag)
