apiVersion: apps/v1
kind: Deployment
metadata:
  name: factcrew-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: factcrew-worker}
  template:
    metadata:
      labels: {app: factcrew-worker}
    spec:
      serviceAccountName: factcrew-worker
      enableServiceLinks: false
      terminationGracePeriodSeconds: 630  # --drain-seconds, and time to hand back what is left
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: factcrew
          args: [worker, --no-web, --drain-seconds, "600", --probe-file, /tmp/alive]
          envFrom:
            - secretRef: {name: factcrew}
          env:
            - name: FACTCREW_POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          startupProbe:
            exec: &alive
              command: [sh, -c, 'test -n "$(find /tmp/alive -mmin -1)"']
            periodSeconds: 5
            failureThreshold: 180  # A large collection is indexed first.
          livenessProbe:
            exec: *alive
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
