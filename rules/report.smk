rule compare:
    input:
        plan.measured(),
    output:
        plan.output("comparison", "findings.parquet"),
        plan.output("comparison", "convergence.parquet"),
    log:
        plan.log("compare"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 + plan.run_count / 50_000),
    shell:
        job("comparison:compare")


rule report_page:
    input:
        [plan.output(stage, "findings.parquet") for stage in plan.stages],
    output:
        "report/index.html",
    log:
        plan.log("report"),
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 + plan.run_count / 50_000),
    params:
        key=plan.key,
    shell:
        job("reporting:write_report")
