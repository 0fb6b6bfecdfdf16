apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: factcrew
resources:
  - namespace.yaml
  - rbac.yaml
  - api.yaml
  - worker.yaml
images:
  - name: factcrew
    newName: factcrew  # Put the name that you pushed here.
    newTag: local
