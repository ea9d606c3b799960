# From the plan to measured runs. Jobs append to the lake, and their outputs are only markers.

from routelake.study.stages import GUIDED, MODEL_FILE, PLAIN, TRAINING

WORK = plan.for_rule(plan.work)


wildcard_constraints:
    phase="[a-z]+",


onstart:
    wiring.publish(plan)


rule compile:
    output:
        touch(f"{WORK}/compiled-{{kernels}}"),
    log:
        plan.log("compile-{kernels}"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        target=lambda wildcards: wiring.COMPILERS[wildcards.kernels],
    shell:
        job("{params.target}")


rule solve:
    input:
        expand(rules.compile.output, kernels=wiring.COMPILERS),
    output:
        touch(f"{WORK}/{{phase}}/shards/{{shard}}.done"),
    log:
        plan.log("solve-{phase}-{shard}"),
    threads: 1
    resources:
        mem_mb=growing(lambda wildcards: plan.shard(wildcards.phase, wildcards.shard).memory_mb),
        runtime=growing(lambda wildcards: plan.shard(wildcards.phase, wildcards.shard).minutes),
    shell:
        job("solving:solve", "{wildcards.phase}", "{wildcards.shard}")


rule measure:
    input:
        lambda wildcards: wiring.before_measuring(plan, checkpoints, wildcards.phase),
    output:
        f"{WORK}/{{phase}}/measured",
    log:
        plan.log("measure-{phase}"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 + plan.run_count / 20_000 + plan.instance_count / 2000),
    shell:
        job("measuring:measure", "{wildcards.phase}")


if GUIDED in plan.phase_keys:

    checkpoint plan_guided:
        input:
            plan.output("learning", MODEL_FILE),
            plan.measured(TRAINING, PLAIN),
        output:
            plan.for_rule(plan.guided_marker),
        log:
            plan.log("plan-guided"),
        localrule: True
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(10),
        shell:
            job("phases:plan_guided")
