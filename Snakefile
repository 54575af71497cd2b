# The entry point in a checkout. Without --configfile it runs the simulated example.

if not workflow.overwrite_configfiles:

    configfile: "config/config.yaml"


include: "workflow/Snakefile"


rule default:
    default_target: True
    input:
        rules.all.input,
