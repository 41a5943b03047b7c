apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  # A job cannot be changed, so it removes itself, and the next apply makes it anew.
  ttlSecondsAfterFinished: 120
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: rocksense
          image: rocksense-migrate
          command: [rocksense, migrate]
          env:
            - {name: ROCKSENSE_ADMIN_KEY, valueFrom: {secretKeyRef: {name: secrets, key: ROCKSENSE_ADMIN_KEY}}}
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}
