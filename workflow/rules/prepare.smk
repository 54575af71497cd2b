rule cohort:
    """Read a cohort's expression and its table of samples, join them, and read the outcome."""
    input:
        files=lambda wildcards: users_files(cohort_spec(wildcards)),
    output:
        RESULTS / "cohort/{cohort}.pickle",
    log:
        LOGS / "cohort/{cohort}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("cohort"),
        settings=lambda wildcards: settings(
            name=meaning(wildcards.cohort),
            spec=cohort_spec(wildcards),
            covariates=plan.covariates_among_genes(
                meaning(wildcards.cohort), checksums(study.files)
            ),
            files=files_of(cohort_spec(wildcards)),
        ),
    shell:
        step("cohort.read_cohort")


rule network:
    """Read a gene network."""
    input:
        files=lambda wildcards: users_files(network_spec(wildcards)),
    output:
        RESULTS / "network/{network}.pickle",
    log:
        LOGS / "network/{network}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("network"),
        settings=lambda wildcards: settings(
            name=meaning(wildcards.network),
            spec=network_spec(wildcards),
            files=files_of(network_spec(wildcards)),
        ),
    shell:
        step("network.load_network")


rule identifiers:
    """Read the table that says which names stand for one gene."""
    input:
        files=users_files(study.config.identifiers),
    output:
        RESULTS / "identifiers/{identifiers}.pickle",
    log:
        LOGS / "identifiers/{identifiers}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("identifiers"),
        settings=lambda wildcards: settings(files=files_of(study.config.identifiers)),
    shell:
        step("network.load_identifiers")


rule shared_patients:
    """Find the patients who occur twice, within a cohort or in two."""
    input:
        cohorts=all_cohorts,
        identifiers=identifiers,
    output:
        RESULTS / "shared_patients/{cohorts}.pickle",
    log:
        LOGS / "shared_patients/{cohorts}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("shared_patients"),
        settings=settings(),
    shell:
        step("shared_patients.find_shared_patients")


rule align:
    """Give a cohort's genes the network's names, and leave out those that it lacks."""
    input:
        cohort=rules.cohort.output,
        network=own_network,
        identifiers=identifiers,
    output:
        RESULTS / "align/{cohort}/{network}.pickle",
    log:
        LOGS / "align/{cohort}/{network}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("align"),
        settings=settings(),
    shell:
        step("align.align")


rule common_genes:
    """With `common_genes`, keep to the genes that the other cohorts or networks have too."""
    input:
        cohort=rules.align.output,
        others=sharing_genes,
        identifiers=identifiers,
    output:
        RESULTS / "common_genes/{cohort}/{network}.pickle",
    log:
        LOGS / "common_genes/{cohort}/{network}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("common_genes"),
        settings=settings(),
    shell:
        step("align.keep_common_genes")


rule pool:
    """Join several training cohorts into one, each standardised on its own."""
    input:
        members=pool_members,
        shared=shared_patients,
    output:
        RESULTS / "pool/{cohort}/{network}.pickle",
    log:
        LOGS / "pool/{cohort}/{network}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("pool"),
        settings=lambda wildcards: settings(name=meaning(wildcards.cohort)),
    shell:
        step("pool.pool_cohorts")


rule check:
    """Refuse what would stop or spoil the run. It runs where its warnings reach the terminal."""
    input:
        files=users_files([study.config.gene_sets, study.config.models]),
        cohorts=all_cohorts,
        networks=all_networks,
        aligned=lambda wildcards: datasets(study.config.cohorts, plan.networks),
        shared=shared_patients,
        pools=lambda wildcards: datasets(plan.pools, plan.networks),
        identifiers=identifiers,
    output:
        RESULTS / "check/{study}.pickle",
    log:
        LOGS / "check/{study}.log",
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("check"),
        settings=lambda wildcards: settings(
            config=whole_config(wildcards),
            files=files_of([study.config.gene_sets, study.config.models]),
            prints_warnings=True,
            on_this_machine=not study.small_jobs,
        ),
    shell:
        step("check.check")


rule checked:
    """Let the analyses start. They take this as `ancient`, so new checks alone rerun none."""
    input:
        findings,
    output:
        touch(CHECKED),
    localrule: True
