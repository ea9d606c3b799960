# The last step, when no other job reads the lake.


rule close:
    input:
        plan.measured(),
        [plan.output(stage, "findings.parquet") for stage in plan.stages],
        plan.for_rule(plan.lake.report),
    output:
        plan.for_rule(plan.finished_file),
    log:
        plan.log("close"),
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 + plan.run_count / 200_000),
    shell:
        job("closing:close")
