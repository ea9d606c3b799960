# Runs a study: the quickstart, or the one that --configfile names. See docs/architecture.md.

from functools import partial

from routelake.study import wiring
from routelake.study.wiring import growing

plan = wiring.plan_for(workflow)
job = partial(wiring.command, plan)


workdir: plan.lake.root


envvars:
    wiring.PLAN_VARIABLE,


include: "rules/runs.smk"
include: "rules/learn.smk"
include: "rules/report.smk"
include: "rules/catalog.smk"


rule all:
    default_target: True
    input:
        rules.close.output,
