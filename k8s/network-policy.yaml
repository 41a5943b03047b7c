# Nothing comes in unless a rule below lets it. Connections going out are not limited: mine databases and webhook
# receivers lie outside the cluster.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: anyone-to-gateway}
spec:
  podSelector: {matchLabels: {app: gateway}}
  ingress:
    - ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway-to-services}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/part-of: rocksense}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: gateway}}}]
      ports: [{port: 8000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services-to-servers}
spec:
  podSelector: {matchExpressions: [{key: app, operator: In, values: [postgres, rabbitmq, minio]}]}
  ingress:
    - from: [{podSelector: {matchLabels: {app.kubernetes.io/part-of: rocksense}}}]
      ports: [{port: 5432}, {port: 5672}, {port: 9000}]
