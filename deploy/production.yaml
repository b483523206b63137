# Settings for real clusters. Pass this file to the job and to bin/footfall as --config.
# Instead of a secret, you can write ${env:NAME} or ${file:PATH}, which each process reads for itself.
# If your copy does hold secrets, keep it out of version control, and readable only by its owner.

# --- Kafka: any client property, with the prefix "kafka." ---

kafka.bootstrap.servers: kafka-1.example.com:9093,kafka-2.example.com:9093
kafka.security.protocol: SASL_SSL
kafka.sasl.mechanism: SCRAM-SHA-512
kafka.sasl.jaas.config: >-
  org.apache.kafka.common.security.scram.ScramLoginModule required
  username="footfall" password="change me";

# Inline certificates are submitted with the job, so the TaskManagers need no files.
# Leave these two settings out if a public authority signed the brokers' certificates.
kafka.ssl.truststore.type: PEM
kafka.ssl.truststore.certificates: |
  -----BEGIN CERTIFICATE-----
  The certificate of the authority that signed the brokers'
  -----END CERTIFICATE-----

# For mutual TLS:
# kafka.ssl.keystore.type: PEM
# kafka.ssl.keystore.certificate.chain: |
#   The client's certificates, in PEM form
# kafka.ssl.keystore.key: |
#   Its PKCS #8 private key, in PEM form

# --- HBase: any client property, under its usual name ---

hbase.zookeeper.quorum: zk-1.example.com,zk-2.example.com,zk-3.example.com
hbase.zookeeper.property.clientPort: 2181
zookeeper.znode.parent: /hbase

# For Kerberos. The keytab must be on every JobManager and TaskManager too.
# hbase.security.authentication: kerberos
# hbase.master.kerberos.principal: hbase/_HOST@EXAMPLE.COM
# hbase.regionserver.kerberos.principal: hbase/_HOST@EXAMPLE.COM
# hbase.client.keytab.file: /etc/security/footfall.keytab
# hbase.client.keytab.principal: footfall@EXAMPLE.COM

# --- Footfall: docs/reference/settings.md has every setting ---

footfall.namespace: footfall

# These two settings apply only when Footfall creates the topic or a table.
# Use at least one partition for each task, and a few regions for each region server.
footfall.topic.partitions: 24
footfall.table.regions: 32

# A new feature is filled from the stored events, so keep events for at least your longest window.
footfall.table.event-ttl: 180d
footfall.table.profile-ttl: 60d

# Store each event as one cell, which is much less work for HBase. Only Footfall can then read an
# event's fields, so set this to false if the HBase shell, Flink's HBase connector or your own HBase
# clients must. Profiles are the same either way. You can change it at any time.
footfall.table.pack-events: true

# backfill and import --bulk need a folder that their tasks and the region servers can both write.
# footfall.bulk.staging: hdfs://namenode/tmp/footfall

# A write limit keeps a catch-up or a fill from slowing HBase's readers. 0 means no limit.
footfall.write.rows-per-second: 0

# How long HBase may be unavailable before the job restarts. Keep it under the checkpoint timeout.
footfall.write.timeout: 5m

# The most heap that each view's cache uses in each task. Together, the caches never take more than
# a third of a TaskManager's heap.
footfall.window.cache-mb: 64

# --- Redis or Valkey: an optional mirror for faster reads. See docs/guides/mirror.md ---
# Give these settings to the job, to bin/footfall and to every reader. The CA file and the password
# must be on every JobManager and TaskManager too.

# footfall.mirror.url: rediss://redis.example.com:6379
# footfall.mirror.user: footfall
# footfall.mirror.password: ${file:/run/secrets/footfall/redis-password}
# footfall.mirror.ca-file: /run/secrets/footfall/redis-ca.pem
# footfall.mirror.views: user_profile

# --- Flink: options of this job, which override the cluster's ---
# Under the Kubernetes operator, delete this section from the job's copy of the file, because the
# FlinkDeployment sets these options. bin/footfall still needs rest.address and rest.port.

# Where bin/footfall finds the JobManager.
rest.address: flink.example.com
rest.port: 8081

# A divisor of 720 gives every task an equal share of the keys.
parallelism.default: 8

# Every JobManager and TaskManager must be able to reach both folders.
execution.checkpointing.dir: s3://example-bucket/footfall/checkpoints
execution.checkpointing.savepoint-dir: s3://example-bucket/footfall/savepoints
execution.checkpointing.timeout: 10 min
execution.checkpointing.num-retained: 3
