"""Write Parquet, read it back and aggregate it."""

import os

from pyspark.sql import SparkSession, functions  # type: ignore[import-not-found]

SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.shuffle.partitions": "2",
    "spark.local.dir": "local",
}
spark = SparkSession.builder.master("local[2]").config(map=SETTINGS).getOrCreate()
vm = spark.sparkContext._jvm.System.getProperty("java.vm.name")
print("the VM is the home's:", vm == os.environ["VM"])
spark.range(200000).withColumn("lot", functions.col("id") % 7).write.parquet("table")
for row in spark.read.parquet("table").groupBy("lot").sum("id").orderBy("lot").collect():
    print(*row)
spark.stop()
