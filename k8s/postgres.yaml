apiVersion: v1
kind: Service
metadata: {name: postgres}
spec: {selector: {app: postgres}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata: {labels: {app: postgres}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:18.1
          args: [-c, max_connections=300]
          env:
            - {name: POSTGRES_USER, value: rocksense}
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: secrets, key: POSTGRES_PASSWORD}}}
          readinessProbe: {exec: {command: [pg_isready, --host, 127.0.0.1, --username, rocksense]}}
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
