apiVersion: v1
kind: ServiceAccount
metadata:
  name: factcrew-worker
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: factcrew-mark-pod
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: factcrew-mark-pod
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: factcrew-mark-pod
subjects:
  - kind: ServiceAccount
    name: factcrew-worker
---
# A Role cannot say "its own pod" or "annotations only", so this policy does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: factcrew-own-annotations
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods]
  matchConditions:
    - name: from-a-worker
      expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':factcrew-worker'
  validations:
    - expression: request.userInfo.extra[?'authentication.kubernetes.io/pod-name'].orValue([]) == [object.metadata.name]
      message: a worker may patch only its own pod
    - expression: >-
        object.spec == oldObject.spec
        && object.metadata.?labels == oldObject.metadata.?labels
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      message: a worker may change only annotations
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: factcrew-own-annotations
spec:
  policyName: factcrew-own-annotations
  validationActions: [Deny]
