# Runs `footfall serve`. Put footfall.yaml beside this file, and create the Secrets
# footfall-serve-tokens and footfall-serve-tls, as docs/guides/kubernetes.md shows.
# Then run: kubectl apply -k deploy/kubernetes/serve
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [deployment.yaml, service.yaml, disruption-budget.yaml]

# The generated name ends in a hash of the content, so an edit of the settings replaces the pods.
# The tokens and the certificate keep their names, because the server rereads them while it runs.
secretGenerator:
  - name: footfall-serve-settings
    files: [footfall.yaml]
