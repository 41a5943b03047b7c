# What differs between the services. The rest is in every-pod.yaml and every-service.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 2
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-gateway
          command: [rocksense, service, gateway]
          resources: {requests: {cpu: "250m", memory: 512Mi}, limits: {memory: 2Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: gateway}
spec: {selector: {app: gateway}, ports: [{name: http, port: 8000}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 2
  selector: {matchLabels: {app: ingest}}
  template:
    metadata: {labels: {app: ingest}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-ingest
          command: [rocksense, service, ingest]
          resources: {requests: {cpu: "250m", memory: 512Mi}, limits: {memory: 4Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: ingest}
spec: {selector: {app: ingest}, ports: [{name: http, port: 8000}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: features
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  selector: {matchLabels: {app: features}}
  template:
    metadata: {labels: {app: features}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-features
          command: [rocksense, service, features]
          resources: {requests: {cpu: "2", memory: 2Gi}, limits: {memory: 6Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainer
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 1
  selector: {matchLabels: {app: trainer}}
  template:
    metadata: {labels: {app: trainer}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-trainer
          command: [rocksense, service, trainer]
          resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 8Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: trainer}
spec: {selector: {app: trainer}, ports: [{name: http, port: 8000}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: failure
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 2
  selector: {matchLabels: {app: failure}}
  template:
    metadata: {labels: {app: failure}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-failure
          command: [rocksense, service, failure]
          resources: {requests: {cpu: "500m", memory: 768Mi}, limits: {memory: 4Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: failure}
spec: {selector: {app: failure}, ports: [{name: http, port: 8000}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: liability
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 2
  selector: {matchLabels: {app: liability}}
  template:
    metadata: {labels: {app: liability}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-liability
          command: [rocksense, service, liability]
          resources: {requests: {cpu: "250m", memory: 512Mi}, limits: {memory: 4Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: liability}
spec: {selector: {app: liability}, ports: [{name: http, port: 8000}]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crack
  labels: {app.kubernetes.io/part-of: rocksense}
spec:
  replicas: 1
  selector: {matchLabels: {app: crack}}
  template:
    metadata: {labels: {app: crack}}
    spec:
      containers:
        - name: rocksense
          image: rocksense-crack
          command: [rocksense, service, crack]
          resources: {requests: {cpu: "500m", memory: 1536Mi}, limits: {memory: 4Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: crack}
spec: {selector: {app: crack}, ports: [{name: http, port: 8000}]}
