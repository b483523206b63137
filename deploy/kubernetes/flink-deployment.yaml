# Runs one pipeline as an application cluster. The Flink Kubernetes Operator must support Flink 1.20.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: footfall-main
spec:
  # Built from deploy/Dockerfile.
  image: registry.example.com/footfall:0.1.0
  flinkVersion: v1_20
  # The operator's Helm chart creates this account, and sets the options that Java 17 needs.
  serviceAccount: flink

  # Flink's web UI shows these options and the job's arguments, so put secrets in footfall.yaml.
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "4"
    execution.checkpointing.dir: s3://example-bucket/footfall/checkpoints
    execution.checkpointing.savepoint-dir: s3://example-bucket/footfall/savepoints
    # The job has defaults for the next two options, but the operator sees only what is set here.
    execution.checkpointing.interval: 10 s
    execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
    high-availability.type: kubernetes
    high-availability.storageDir: s3://example-bucket/footfall/ha
    kubernetes.operator.savepoint.format.type: NATIVE
    # Otherwise the JobManager's volumes would replace the shared ones at the same place in the list.
    kubernetes.operator.pod-template.merge-arrays-by-name: "true"
    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory

  job:
    jarURI: local:///opt/flink/usrlib/footfall-job.jar
    entryClass: dev.footfall.job.FootfallJob
    args:
      - --sql
      - /etc/footfall/sql/features.sql
      - --config
      - /etc/footfall/settings/footfall.yaml
    parallelism: 8
    upgradeMode: savepoint
    state: running

  podTemplate:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      containers:
        - name: flink-main-container
          env:
            - {name: ENABLE_BUILT_IN_PLUGINS, value: flink-s3-fs-presto-1.20.3.jar}
          ports:
            - {name: metrics, containerPort: 9249}
          volumeMounts:
            - {name: credentials, mountPath: /run/secrets/footfall, readOnly: true}
      volumes:
        # Keytabs and the files that footfall.yaml refers to, which every process reads for itself.
        - name: credentials
          secret: {secretName: footfall-credentials, optional: true}

  # Only the JobManager reads these files. Their content reaches the TaskManagers with the job.
  jobManager:
    resource: {cpu: 1, memory: 2048m}
    podTemplate:
      spec:
        containers:
          - name: flink-main-container
            volumeMounts:
              - {name: definitions, mountPath: /etc/footfall/sql, readOnly: true}
              - {name: settings, mountPath: /etc/footfall/settings, readOnly: true}
        volumes:
          - name: definitions
            configMap: {name: footfall-definitions}
          - name: settings
            secret: {secretName: footfall-settings}

  taskManager:
    resource: {cpu: 4, memory: 8192m}
