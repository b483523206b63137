# Runs Footfall and all the servers that it needs on one machine. Use it only for trying Footfall out,
# because no service asks for a password. Run it in an unpacked distribution; see docs/guides/deploy.md.
name: footfall

x-tools: &tools
  build: {context: .., dockerfile: deploy/Dockerfile, target: tools}

x-flink: &flink
  build: {context: .., dockerfile: deploy/Dockerfile, target: job}
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 4
      taskmanager.memory.process.size: 3g
      metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
  volumes: &job-files
    - ../sql:/etc/footfall/sql:ro
    - ./compose/footfall.yaml:/etc/footfall/footfall.yaml:ro
    - state:/var/lib/footfall

services:
  kafka:
    image: apache/kafka:3.9.1
    ports: ["127.0.0.1:9092:29092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,HOST://:29092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_RETENTION_MS: -1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server kafka:9092
      start_period: 2m

  hbase:
    <<: *tools
    hostname: hbase
    entrypoint:
      - java
      - "@/etc/hbase/jvm.options"
      - -cp
      - /etc/hbase:/opt/footfall/lib/hbase/*
      - org.apache.hadoop.hbase.master.HMaster
      - start
    # ZooKeeper must start empty. Otherwise HBase would wait for the last container's sessions to expire.
    tmpfs: ["/run/hbase:mode=1777"]
    volumes:
      - ./compose/hbase:/etc/hbase:ro
      - hbase:/var/lib/footfall
    healthcheck:
      test: grep -q 'Master has completed initialization' /run/hbase/start.log
      start_period: 2m

  jobmanager:
    <<: *flink
    # --sql must come before --config. Otherwise Flink would read --config as its own --configDir.
    command: >-
      standalone-job --job-classname dev.footfall.job.FootfallJob
      ${SAVEPOINT:+--fromSavepoint ${SAVEPOINT}}
      --sql /etc/footfall/sql/features.sql --config /etc/footfall/footfall.yaml
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: {condition: service_healthy}
      hbase: {condition: service_healthy}

  taskmanager:
    <<: *flink
    command: taskmanager
    volumes: ["state:/var/lib/footfall"]
    depends_on: [jobmanager]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboard.json
    volumes:
      - ./compose/grafana-source.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboard.json:ro

  # The command line. For example: docker compose run --rm footfall get 1 --config footfall.yaml
  footfall:
    <<: *tools
    profiles: [tools]
    working_dir: /etc/footfall
    volumes: *job-files

volumes:
  kafka:
  hbase:
  state:
