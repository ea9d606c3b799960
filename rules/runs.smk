# From the plan to measured runs. Jobs append to the lake, and their outputs are only markers.

from routelake.study.stages import GUIDED

WORK = plan.for_rule(plan.work)


wildcard_constraints:
    phase="[a-z]+",


onstart:
    wiring.publish(plan)


ruleorder: compile_metrics > compile_solvers


rule compile_solvers:
    input:
        lambda wildcards: wiring.before_compiling(plan, wildcards.kernels),
    output:
        touch(wiring.compiled(plan, ["{kernels}"])),
    log:
        plan.log("compile-{kernels}"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("compiling:compile_solvers", "{wildcards.kernels}")


rule compile_metrics:
    output:
        touch(wiring.compiled(plan, [wiring.METRICS])),
    log:
        plan.log("compile-metrics"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    shell:
        job("compiling:compile_metrics")


rule solve:
    input:
        lambda wildcards: wiring.compiled(plan, plan.kernels(wildcards.phase)),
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
            wiring.before_guiding(plan),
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
