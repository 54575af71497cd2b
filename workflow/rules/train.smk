rule kernel:
    """Put a graph kernel on a cohort's genes, once for all folds and shuffles. A twin's is I."""
    input:
        files=lambda wildcards: users_files(meaning(wildcards.kernel).lists),
        cohort=own_dataset,
        networks=kernel_networks,
        identifiers=identifiers,
        checked=ancient(CHECKED),
    output:
        RESULTS / "kernel/{cohort}/{network}/{kernel}.pickle",
    log:
        LOGS / "kernel/{cohort}/{network}/{kernel}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1 / 2)
    resources:
        mem_mb=memory,
        runtime=minutes(100),
    params:
        call=call("kernel"),
        settings=lambda wildcards: settings(
            settings=meaning(wildcards.kernel), files=files_of(meaning(wildcards.kernel).lists)
        ),
    shell:
        step("kernel.build_kernel")


rule cross_validate:
    """Score each patient with a model that was tuned and fitted without them."""
    input:
        cohort=own_dataset,
        kernel=rules.kernel.output,
        checked=ancient(CHECKED),
    output:
        RESULTS / "cross_validate/{cohort}/{network}/{kernel}/{model}/{repeats}.pickle",
    log:
        LOGS / "cross_validate/{cohort}/{network}/{kernel}/{model}/{repeats}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1 / 2)
    resources:
        mem_mb=memory,
        runtime=minutes(study.config.validation.folds),
    params:
        call=call("cross_validate"),
        settings=lambda wildcards: settings(
            model=model_of(wildcards), repeats=numbers_in(wildcards.repeats)
        ),
    shell:
        step("cross_validate.cross_validate")


checkpoint contenders:
    """Find the models that beat their twins. Only there can shuffled networks change a verdict."""
    input:
        folds=lambda wildcards: joined(folds_of(*case) for case in plan.cases),
    output:
        RESULTS / "contenders/{study}.pickle",
    log:
        LOGS / "contenders/{study}.log",
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("contenders"),
        settings=lambda wildcards: settings(config=whole_config(wildcards)),
    shell:
        step("contenders.find_contenders")


rule control:
    """Repeat the whole cross-validation on null networks, or with random signatures."""
    input:
        cohort=own_dataset,
        kernel=rules.kernel.output,
        checked=ancient(CHECKED),
    output:
        RESULTS / "control/{cohort}/{network}/{kernel}/{model}/{repeats}/{kind}/{draws}.pickle",
    log:
        LOGS / "control/{cohort}/{network}/{kernel}/{model}/{repeats}/{kind}/{draws}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1)
    resources:
        mem_mb=memory,
        runtime=minutes(study.config.validation.folds),
    params:
        call=call("control"),
        settings=lambda wildcards: settings(
            model=model_of(wildcards),
            repeats=numbers_in(wildcards.repeats),
            kind=wildcards.kind,
            draws=numbers_in(wildcards.draws),
        ),
    shell:
        step("cross_validate.control")


rule fit:
    """Fit the final model on all the patients, rank its genes, and repeat that in halves."""
    input:
        cohort=own_dataset,
        kernel=rules.kernel.output,
        checked=ancient(CHECKED),
    output:
        RESULTS / "fit/{cohort}/{network}/{kernel}/{model}.pickle",
    log:
        LOGS / "fit/{cohort}/{network}/{kernel}/{model}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("fit"),
        settings=lambda wildcards: settings(model=model_of(wildcards)),
    shell:
        step("fit.fit")
