"""Pairs a second through `score_dataframe` on two executor processes, and what a month of Reddit would take.

python -m benchmarks.spark_rate --data DIR
"""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.options import parser_for
from benchmarks.pages import markdown_table, write_table
from biisca.integrations.spark import score_dataframe

EXECUTORS = 2
ROWS = {"accurate": 8_000, "fast": 400_000}
MONTH_OF_COMMENTS = 300_000_000
CLUSTER_CORES = 100


@contextmanager
def local_cluster(folder):
    """Executors of one core each, in processes of their own, that listen on loopback only."""
    from pyspark.find_spark_home import _find_spark_home
    from pyspark.sql import SparkSession

    # The workers write under Spark's home, so they get one that can be thrown away.
    home = Path(folder, "spark-home")
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(_find_spark_home(), part))
    environment = {"SPARK_HOME": str(home), "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {
        "spark.master": f"local-cluster[{EXECUTORS},1,1024]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.master.rest.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": str(EXECUTORS),
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": str(home / "warehouse"),
    }
    with patch.dict(os.environ, environment), SparkSession.builder.config(map=settings).getOrCreate() as spark:
        yield spark


def rate_for_each_core(spark, data, model, rows, folder):
    pairs = spark.read.json(str(Path(data, "sarc", "train.jsonl").absolute()))
    repeated = pairs.crossJoin(spark.range(rows // pairs.count() + 1)).limit(rows)
    repeated.repartition(2 * EXECUTORS).write.parquet(f"{folder}/pairs")
    source = spark.read.parquet(f"{folder}/pairs")
    # A long job pays for starting its Python workers once, so that is left out.
    score_dataframe(source.limit(100).repartition(2 * EXECUTORS), model=model).collect()
    started = time.perf_counter()
    score_dataframe(source, model=model).write.parquet(f"{folder}/scored")
    return rows / (time.perf_counter() - started) / EXECUTORS


def main():
    options, table = parser_for(__doc__).parse_args(), []
    with TemporaryDirectory() as folder, local_cluster(folder) as spark:
        for model, rows in ROWS.items():
            rate = rate_for_each_core(spark, options.data, model, rows, Path(folder, model))
            hours = MONTH_OF_COMMENTS / rate / 3600
            table.append(
                [f"`{model}`", f"{rows:,}", f"{rate:,.0f}", f"{hours:,.0f}", f"{60 * hours / CLUSTER_CORES:,.0f}"]
            )
    header = ["", "Rows", "Pairs a second a core", "Core hours for a month", f"Minutes on {CLUSTER_CORES} cores"]
    write_table("speed.md", "spark", markdown_table(header, table))


if __name__ == "__main__":
    main()
