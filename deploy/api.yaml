apiVersion: apps/v1
kind: Deployment
metadata:
  name: factcrew-api
spec:
  replicas: 2
  selector:
    matchLabels: {app: factcrew-api}
  template:
    metadata:
      labels: {app: factcrew-api}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: api
          image: factcrew
          args: [serve, --host, 0.0.0.0, --no-worker]
          env:
            - name: FACTCREW_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: factcrew, key: FACTCREW_DATABASE_URL}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            tcpSocket: {port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # Not /healthz: a restart would not bring the database back.
          livenessProbe:
            httpGet: {path: /, port: http}
            timeoutSeconds: 10
          lifecycle:
            preStop:
              sleep: {seconds: 5}  # Requests keep coming until the Service has dropped the pod.
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: factcrew
spec:
  selector: {app: factcrew-api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: factcrew-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: factcrew-api}
