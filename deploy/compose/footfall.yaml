kafka.bootstrap.servers: kafka:9092
hbase.zookeeper.quorum: hbase
footfall.table.regions: 2

rest.address: jobmanager
rest.port: 8081
parallelism.default: 2
execution.checkpointing.dir: file:///var/lib/footfall/checkpoints
execution.checkpointing.savepoint-dir: file:///var/lib/footfall/savepoints
