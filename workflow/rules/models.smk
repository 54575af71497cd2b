rule kernel:
    """Compute a model's dense kernel blocks."""
    input:
        reads(plan.kernel),
    output:
        result=plan.pattern("kernel"),
    log:
        plan.log_pattern("kernel"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.kernel),
        runtime=minutes(plan.kernel),
    params:
        call=call(plan.kernel),
    shell:
        STEP


rule cross_validate:
    """Run some repeats of the nested cross-validation."""
    input:
        reads(plan.cross_validate),
    output:
        result=plan.pattern("cross_validate"),
    log:
        plan.log_pattern("cross_validate"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.cross_validate),
        runtime=minutes(plan.cross_validate),
    params:
        call=call(plan.cross_validate),
    shell:
        STEP


rule control:
    """Cross-validate on null networks or random signatures."""
    input:
        reads(plan.control),
    output:
        result=plan.pattern("control"),
    log:
        plan.log_pattern("control"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.control),
        runtime=minutes(plan.control),
    params:
        call=call(plan.control),
    shell:
        STEP


rule fit:
    """Fit and save the final model."""
    input:
        reads(plan.fit),
    output:
        result=plan.pattern("fit"),
        model=plan.model_pattern,
    log:
        plan.log_pattern("fit"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.fit),
        runtime=minutes(plan.fit),
    params:
        call=call(plan.fit),
    shell:
        STEP


rule gene_sets:
    """Test gene sets against refits on permuted labels."""
    input:
        reads(plan.gene_sets),
    output:
        result=plan.pattern("gene_sets"),
    log:
        plan.log_pattern("gene_sets"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.gene_sets),
        runtime=minutes(plan.gene_sets),
    params:
        call=call(plan.gene_sets),
    shell:
        STEP


rule survival:
    """Measure survival from out-of-fold decisions."""
    input:
        reads(plan.survival),
    output:
        result=plan.pattern("survival"),
    log:
        plan.log_pattern("survival"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.survival),
        runtime=minutes(plan.survival),
    params:
        call=call(plan.survival),
    shell:
        STEP


rule transfer:
    """Apply final models to the other cohorts."""
    input:
        reads(plan.transfer),
    output:
        result=plan.pattern("transfer"),
    log:
        plan.log_pattern("transfer"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.transfer),
        runtime=minutes(plan.transfer),
    params:
        call=call(plan.transfer),
    shell:
        STEP
