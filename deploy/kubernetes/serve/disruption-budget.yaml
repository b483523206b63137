apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: footfall-serve
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: footfall-serve}
