# Feature workers are busy exactly while their queues hold chunks, so their CPU use stands for the queues' depth.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: features}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: features}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
