# Put features.sql, its models and footfall.yaml beside this file, and add the models to the
# `files` list of footfall-definitions below. Then run: deploy/kubernetes/apply
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [flink-deployment.yaml]

# A generated name ends in a hash of the content. Editing any of the files therefore changes the
# FlinkDeployment, and the operator upgrades the job through a savepoint.
configMapGenerator:
  - name: footfall-definitions
    files: [features.sql]
secretGenerator:
  - name: footfall-settings
    files: [footfall.yaml]

configurations: [name-references.yaml]
