# Put features.sql, its models and footfall.yaml beside this file, and list the models under files.
# Then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [flink-deployment.yaml]

# A generated name ends in a hash of the content. So an edit of either file changes the
# FlinkDeployment, and the operator upgrades the job through a savepoint.
configMapGenerator:
  - name: footfall-definitions
    files: [features.sql]
secretGenerator:
  - name: footfall-settings
    files: [footfall.yaml]

configurations: [name-references.yaml]
