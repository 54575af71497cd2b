rule summarize:
    """Gather all the results into the tables, with the comparisons and their verdicts."""
    input:
        findings=rules.check.output,
        networks=all_networks,
        accuracy=accuracy_results,
        controls=all_controls,
        stability=stability_results,
    output:
        RESULTS / "summarize/{study}.pickle",
    log:
        LOGS / "summarize/{study}.log",
    conda:
        "../envs/netsvm.yaml"
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("summarize"),
        settings=lambda wildcards: settings(
            config=whole_config(wildcards), checksums=checksums(study.files)
        ),
    shell:
        step("summarize.summarize")


rule report:
    """Write the tables, the models, the figures and the page, as one bundle."""
    input:
        results=rules.summarize.output,
        fits=all_fits,
    output:
        RESULTS / "report/{study}.pickle",
    log:
        LOGS / "report/{study}.log",
    conda:
        "../envs/netsvm.yaml"
    threads: cores(1)
    resources:
        mem_mb=memory,
        runtime=minutes(5),
    params:
        call=call("report"),
        settings=settings(),
    shell:
        step("report.report")


rule publish:
    """Put the bundle's files in place, all at once. It replaces only what netsvm wrote."""
    input:
        report=finished_report,
        checked=CHECKED,
    output:
        [update(str(path)) for path in study.published],
    log:
        LOGS / "publish.log",
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    params:
        call=call("publish"),
        settings=lambda wildcards: settings(
            output=study.folder.path, fingerprint=tags().study, hashes=tags().hashes
        ),
    shell:
        step("publish.publish", result=False)
