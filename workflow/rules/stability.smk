rule stability:
    """Compare the selectors on some pairs of subsets."""
    input:
        reads(plan.stability),
    output:
        result=plan.pattern("stability"),
    log:
        plan.log_pattern("stability"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.stability),
        runtime=minutes(plan.stability),
    params:
        call=call(plan.stability),
    shell:
        STEP


rule stability_control:
    """Repeat the primary setting on nulls."""
    input:
        reads(plan.stability_control),
    output:
        result=plan.pattern("stability_control"),
    log:
        plan.log_pattern("stability_control"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.stability_control),
        runtime=minutes(plan.stability_control),
    params:
        call=call(plan.stability_control),
    shell:
        STEP
