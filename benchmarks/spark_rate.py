"""Pairs a second through `score_dataframe` on two executor processes, and what a month of Reddit would take.

python -m benchmarks.spark_rate --data DIR --model fast --rows 500000
"""

import argparse
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from biisca.integrations.spark import score_dataframe

EXECUTORS = 2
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", required=True, help="the folder that holds sarc/test.jsonl")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rows", type=int, default=100_000, help="the file's pairs are repeated to make this many")
    options = parser.parse_args()

    with TemporaryDirectory() as folder, local_cluster(folder) as spark:
        pairs = spark.read.json(str(Path(options.data, "sarc", "test.jsonl").absolute()))
        repeated = pairs.crossJoin(spark.range(options.rows // pairs.count() + 1)).limit(options.rows)
        repeated.repartition(4 * EXECUTORS).write.parquet(f"{folder}/pairs")
        source = spark.read.parquet(f"{folder}/pairs")
        # A long job pays for starting its Python workers once, so that is left out.
        score_dataframe(source.limit(100).repartition(2 * EXECUTORS), model=options.model).collect()
        started = time.perf_counter()
        score_dataframe(source, model=options.model).write.parquet(f"{folder}/scored")
        per_core = options.rows / (time.perf_counter() - started) / EXECUTORS
    core_hours = MONTH_OF_COMMENTS / per_core / 3600
    print("| Model | Pairs a second for each core | Core hours for a month | Hours on 100 cores |")
    print(f"| `{options.model}` | {per_core:,.0f} | {core_hours:,.0f} | {core_hours / CLUSTER_CORES:.2g} |")


if __name__ == "__main__":
    main()
