rule download:
    """Fetch a remote input. It runs on the submitting machine, which has the internet."""
    output:
        str(netsvm.cache / "{file}"),
    log:
        netsvm.log("download/{file}"),
    wildcard_constraints:
        file=netsvm.download_pattern,
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    params:
        call=call("download"),
    shell:
        JOB


rule analyse:
    """Check the inputs, and compute every result that is missing, on all the cores."""
    input:
        analyse_inputs,
    output:
        temp(touch(netsvm.stamp("analyse", "all"))),
    log:
        netsvm.log("analyse"),
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    threads: analyse_threads
    params:
        call=call("analyse"),
        left=what_is_left,
    message:
        "{params.left}"
    shell:
        JOB


rule publish:
    """Put the tables, the models and the report in place, all at once."""
    input:
        rules.analyse.output,
    output:
        netsvm.published(),
    log:
        netsvm.log("publish"),
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    params:
        call=call("publish"),
    message:
        "Publishing the results"
    shell:
        JOB
