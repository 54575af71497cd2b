rule download:
    """Fetch a remote input. It runs on the submitting machine, which has the internet."""
    input:
        reads(plan.download),
    output:
        result=f"{plan.cache}/{{file}}",
    log:
        f"{plan.output}/logs/downloads/{{file}}.log",
    wildcard_constraints:
        file=plan.download_pattern,
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.download),
        runtime=minutes(plan.download),
    params:
        call=call(plan.download),
    shell:
        STEP


rule cohort:
    """Read a cohort."""
    input:
        reads(plan.cohort),
    output:
        result=plan.pattern("cohort"),
    log:
        plan.log_pattern("cohort"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.cohort),
        runtime=minutes(plan.cohort),
    params:
        call=call(plan.cohort),
    shell:
        STEP


rule network:
    """Read a network."""
    input:
        reads(plan.network),
    output:
        result=plan.pattern("network"),
    log:
        plan.log_pattern("network"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.network),
        runtime=minutes(plan.network),
    params:
        call=call(plan.network),
    shell:
        STEP


rule align:
    """Put a cohort's genes on a network."""
    input:
        reads(plan.align),
    output:
        result=plan.pattern("align"),
    log:
        plan.log_pattern("align"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.align),
        runtime=minutes(plan.align),
    params:
        call=call(plan.align),
    shell:
        STEP


rule shared_patients:
    """Find patients who occur twice."""
    input:
        reads(plan.shared_patients),
    output:
        result=plan.pattern("shared_patients"),
    log:
        plan.log_pattern("shared_patients"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.shared_patients),
        runtime=minutes(plan.shared_patients),
    params:
        call=call(plan.shared_patients),
    shell:
        STEP


rule pool:
    """Pool training cohorts."""
    input:
        reads(plan.pool),
    output:
        result=plan.pattern("pool"),
    log:
        plan.log_pattern("pool"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.pool),
        runtime=minutes(plan.pool),
    params:
        call=call(plan.pool),
    shell:
        STEP
