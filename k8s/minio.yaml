apiVersion: v1
kind: Service
metadata: {name: minio}
spec: {selector: {app: minio}, ports: [{port: 9000}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: minio}
spec:
  serviceName: minio
  selector: {matchLabels: {app: minio}}
  template:
    metadata: {labels: {app: minio}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: minio
          image: minio
          args: [server, /data]
          env:
            - {name: HOME, value: /tmp}
            - {name: MINIO_ROOT_USER, value: rocksense}
            - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: secrets, key: MINIO_PASSWORD}}}
            - {name: MINIO_UPDATE, value: "off"}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_CALLHOME_ENABLE, value: "off"}
          livenessProbe: {httpGet: {path: /minio/health/live, port: 9000}, initialDelaySeconds: 30}
          readinessProbe: {httpGet: {path: /minio/health/cluster, port: 9000}}
          resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 4Gi}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 500Gi}}}
