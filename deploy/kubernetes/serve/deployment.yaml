apiVersion: apps/v1
kind: Deployment
metadata:
  name: footfall-serve
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: footfall-serve}
  template:
    metadata:
      labels: {app.kubernetes.io/name: footfall-serve}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # The user of the image. Hadoop cannot log in as an id that has no name.
        runAsUser: 9999
        runAsGroup: 9999
        fsGroup: 9999
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: footfall-serve}

      containers:
        - name: serve
          # Built from deploy/Dockerfile, with --target tools.
          image: registry.example.com/footfall-tools:0.1.0
          args:
            - serve
            - --host=0.0.0.0
            - --port=8443
            - --config=/etc/footfall/settings/footfall.yaml
            - --tokens=/etc/footfall/tokens/tokens.json
            - --tls-cert=/etc/footfall/tls/tls.crt
            - --tls-key=/etc/footfall/tls/tls.key
            # Flink names this Service after the FlinkDeployment.
            - -Drest.address=footfall-main-rest
            - -Drest.port=8081
          env:
            # Java would otherwise give its heap only a quarter of the limit.
            - {name: JAVA_TOOL_OPTIONS, value: "-XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError"}
            - {name: FOOTFALL_CLASS_DATA, value: "off"}
          ports:
            - {name: https, containerPort: 8443}
          # There is no CPU limit, because throttling would add to the time of every read.
          resources:
            requests: {cpu: 1, memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}

          # Only readiness depends on HBase. A restart would not cure HBase's outage.
          startupProbe:
            httpGet: {scheme: HTTPS, port: https, path: /openapi.json}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /openapi.json}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /health}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            # Requests keep arriving until every node has learnt that the pod is ending.
            preStop:
              exec: {command: [sleep, "10"]}

          # Kubernetes does not update a file that is mounted with subPath, so these are folders.
          volumeMounts:
            - {name: settings, mountPath: /etc/footfall/settings, readOnly: true}
            - {name: tokens, mountPath: /etc/footfall/tokens, readOnly: true}
            - {name: tls, mountPath: /etc/footfall/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}

      volumes:
        - name: settings
          secret: {secretName: footfall-serve-settings, defaultMode: 0440}
        - name: tokens
          secret: {secretName: footfall-serve-tokens, defaultMode: 0440}
        - name: tls
          secret: {secretName: footfall-serve-tls, defaultMode: 0440}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
