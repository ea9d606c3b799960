from routelake.study.stages import MODEL_FILE, QUALITY_MODELS

if "learning" in plan.stages:

    rule learn:
        input:
            plan.measured("training"),
        output:
            plan.output("learning", MODEL_FILE),
            directory(plan.output("learning", QUALITY_MODELS)),
            plan.output("learning", "training_sets.parquet"),
            plan.output("learning", "shap_values.parquet"),
            plan.output("learning", "findings.parquet"),
        log:
            plan.log("learn"),
        threads: 1
        resources:
            mem_mb=growing(2000),
            runtime=growing(20 + plan.run_count / 5_000),
        shell:
            job("learning:learn")
