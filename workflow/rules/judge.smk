rule regions:
    """Cut a network into the regions of its map."""
    input:
        network=rules.network.output,
        checked=ancient(CHECKED),
    output:
        RESULTS / "regions/{network}.pickle",
    log:
        LOGS / "regions/{network}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(100),
    params:
        call=call("regions"),
        settings=settings(),
    shell:
        step("network.cut_into_regions")


rule gene_sets:
    """Test which gene sets and regions stand out in the final models, against permuted outcomes."""
    input:
        files=users_files(study.config.gene_sets),
        cohort=own_dataset,
        fits=lambda wildcards: fits_of(*case_of(wildcards)),
        network=own_network,
        regions=rules.regions.output if study.config.networks else [],
        identifiers=identifiers,
        checked=ancient(CHECKED),
    output:
        RESULTS / "gene_sets/{cohort}/{network}/{study}.pickle",
    log:
        LOGS / "gene_sets/{cohort}/{network}/{study}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(100),
    params:
        call=call("gene_sets"),
        settings=lambda wildcards: settings(
            config=whole_config(wildcards), files=files_of(study.config.gene_sets)
        ),
    shell:
        step("gene_sets.judge_gene_sets")


rule survival:
    """Give risk groups, calibration, errors and subgroups, from the out-of-fold predictions."""
    input:
        cohort=own_dataset,
        folds=lambda wildcards: folds_of(*case_of(wildcards)),
        checked=ancient(CHECKED),
    output:
        RESULTS / "survival/{cohort}/{network}/{study}.pickle",
    log:
        LOGS / "survival/{cohort}/{network}/{study}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("survival"),
        settings=lambda wildcards: settings(config=whole_config(wildcards)),
    shell:
        step("survival.judge_out_of_fold")


rule transfer:
    """Apply a cohort's final models to every cohort that they have not seen."""
    input:
        cohort=own_dataset,
        fits=lambda wildcards: fits_of(*case_of(wildcards)),
        tests=test_cohorts,
        shared=shared_patients,
        checked=ancient(CHECKED),
    output:
        RESULTS / "transfer/{cohort}/{network}/{study}.pickle",
    log:
        LOGS / "transfer/{cohort}/{network}/{study}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("transfer"),
        settings=lambda wildcards: settings(config=whole_config(wildcards)),
    shell:
        step("transfer.transfer")


rule stability:
    """Choose signatures in pairs of subsets of the patients, and see how far they agree."""
    input:
        unpack(stability_inputs),
        checked=ancient(CHECKED),
    output:
        RESULTS / "stability/{group}/{network}/{stability}.pickle",
    log:
        LOGS / "stability/{group}/{network}/{stability}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1 / 2)
    resources:
        mem_mb=memory,
        runtime=minutes(1000),
    params:
        call=call("stability"),
        settings=lambda wildcards: settings(settings=plan.stability()),
    shell:
        step("stability.compare_selectors")


rule stability_control:
    """Repeat the primary signature with the network, the outcome or the genes made random."""
    input:
        unpack(stability_inputs),
        checked=ancient(CHECKED),
    output:
        RESULTS / "stability_control/{group}/{network}/{stability}/{kind}/{draws}.pickle",
    log:
        LOGS / "stability_control/{group}/{network}/{stability}/{kind}/{draws}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1 / 2)
    resources:
        mem_mb=memory,
        runtime=minutes(10),
    params:
        call=call("stability_control"),
        settings=lambda wildcards: settings(
            settings=plan.stability(), kind=wildcards.kind, draws=numbers_in(wildcards.draws)
        ),
    shell:
        step("stability.stability_control")
