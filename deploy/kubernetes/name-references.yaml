# Tells kustomize where a FlinkDeployment names the generated ConfigMap and Secret.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/jobManager/podTemplate/spec/volumes/configMap/name
  - kind: Secret
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/jobManager/podTemplate/spec/volumes/secret/secretName
