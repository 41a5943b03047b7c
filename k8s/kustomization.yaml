# `rocksense secrets k8s/secrets.env`, then `kubectl apply -k k8s`. See docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rocksense

resources:
  - namespace.yaml
  - postgres.yaml
  - rabbitmq.yaml
  - minio.yaml
  - migrate.yaml
  - services.yaml
  - scaling.yaml
  - network-policy.yaml

secretGenerator:
  - name: secrets
    envs: [secrets.env]

patches:
  - path: every-pod.yaml
    target: {labelSelector: app.kubernetes.io/part-of=rocksense, kind: Deployment|Job}
  - path: every-service.yaml
    target: {labelSelector: app.kubernetes.io/part-of=rocksense, kind: Deployment}
  # The gateway stays in its Service while Postgres or the store is away, so that clients get a 503 with Retry-After.
  - target: {kind: Deployment, name: gateway}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/readinessProbe/httpGet/path
        value: /healthz

# Add a newName to each, for the registry that you pushed it to.
images:
  - {name: rocksense-gateway, newTag: 0.1.0}
  - {name: rocksense-ingest, newTag: 0.1.0}
  - {name: rocksense-features, newTag: 0.1.0}
  - {name: rocksense-trainer, newTag: 0.1.0}
  - {name: rocksense-failure, newTag: 0.1.0}
  - {name: rocksense-liability, newTag: 0.1.0}
  - {name: rocksense-crack, newTag: 0.1.0}
  - {name: rocksense-migrate, newTag: 0.1.0}
  - {name: minio, newName: pgsty/silo, newTag: RELEASE.2026-11-12T00-00-00Z}
