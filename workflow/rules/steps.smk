# The small jobs of a cluster: one rule for each module of netsvm/study/steps.

for step in STEPS:

    rule:
        name:
            step
        input:
            reads(step),
        output:
            touch(netsvm.stamp(step)),
        log:
            netsvm.log(f"{step}/{{job}}"),
        wildcard_constraints:
            job=".+",
        # The warnings of the checks must reach the terminal.
        localrule: step == "check"
        conda:
            "../envs/netsvm.yaml"
        threads: 1
        resources:
            mem_mb=memory(step),
            runtime=minutes(step),
        params:
            call=call(step),
        shell:
            JOB
