checkpoint inputs:
    """Wait until the inputs are there, if a download or a rule of the user's has to make some."""
    input:
        study.inputs.values(),
    output:
        touch(WORK / "inputs.done"),
    localrule: True


study.locate(rules.inputs.input, Path(rules.inputs.output[0]).parent)


rule download:
    """Fetch a remote input. It runs on the submitting machine, which has the internet."""
    output:
        study.downloads / "{file}",
    log:
        LOGS / "download/{file}.log",
    wildcard_constraints:
        file=study.download_pattern,
    localrule: True
    conda:
        "../envs/netsvm.yaml"
    params:
        call=call("download"),
        settings=lambda wildcards: settings(**study.to_download[wildcards.file]),
    shell:
        step("download.download", result=False)
