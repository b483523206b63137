apiVersion: v1
kind: Service
metadata:
  name: footfall-serve
spec:
  selector: {app.kubernetes.io/name: footfall-serve}
  ports:
    - {name: https, port: 443, targetPort: https, appProtocol: https}
