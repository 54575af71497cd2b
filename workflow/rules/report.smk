rule summarize:
    """Write the tables."""
    input:
        reads(plan.summarize),
    output:
        result=plan.pattern("summarize"),
        provenance=f"{plan.output}/provenance.json",
        tables=plan.table_files(),
    log:
        plan.log_pattern("summarize"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.summarize),
        runtime=minutes(plan.summarize),
    params:
        call=call(plan.summarize),
    shell:
        STEP


rule report:
    """Draw the figures and the page."""
    input:
        reads(plan.report),
    output:
        result=f"{plan.output}/report.html",
        figures=directory(f"{plan.output}/figures"),
        methods=f"{plan.output}/methods.txt",
    log:
        plan.log_pattern("report"),
    conda:
        "../envs/netsvm.yaml"
    threads: 1
    resources:
        mem_mb=memory(plan.report),
        runtime=minutes(plan.report),
    params:
        call=call(plan.report),
    shell:
        STEP
