# Merged into the seven services and the migration job.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {app.kubernetes.io/part-of: rocksense}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      volumes:
        # Holds scratch copies of recordings whose reader needs a path, so it must fit the largest of those.
        - {name: scratch, emptyDir: {}}
      containers:
        - name: rocksense
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
          env:
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: secrets, key: POSTGRES_PASSWORD}}}
            - {name: RABBITMQ_PASSWORD, valueFrom: {secretKeyRef: {name: secrets, key: RABBITMQ_PASSWORD}}}
            - {name: ROCKSENSE_S3_SECRET_KEY, valueFrom: {secretKeyRef: {name: secrets, key: MINIO_PASSWORD}}}
            - {name: ROCKSENSE_INTERNAL_TOKEN, valueFrom: {secretKeyRef: {name: secrets, key: ROCKSENSE_INTERNAL_TOKEN}}}
            - {name: ROCKSENSE_DATABASE_URL, value: "postgresql://rocksense:$(POSTGRES_PASSWORD)@postgres:5432/rocksense"}
            - {name: ROCKSENSE_BROKER_URL, value: "amqp://rocksense:$(RABBITMQ_PASSWORD)@rabbitmq:5672//"}
            - {name: ROCKSENSE_S3_URL, value: "http://minio:9000"}
            - {name: ROCKSENSE_S3_ACCESS_KEY, value: rocksense}
            - {name: ROCKSENSE_THREADS, value: "2"}
