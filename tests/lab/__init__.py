"""A real Hive on Tez, YARN and HDFS on one machine. docs/lab.md is its manual."""
