# First: kubectl create secret generic facetry --from-literal=token="$(openssl rand -hex 32)"
apiVersion: v1
kind: Service
metadata:
  name: facetry
spec:
  selector:
    app.kubernetes.io/name: facetry
  ports:
    - name: api
      port: 7411
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: facetry
spec:
  serviceName: facetry
  # A store has one writer.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: facetry
  template:
    metadata:
      labels:
        app.kubernetes.io/name: facetry
    spec:
      automountServiceAccountToken: false
      # Service links would set FACETRY_PORT and the like.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: facetry
          # Built from deploy/Dockerfile and pushed to a registry of yours.
          image: facetry:0.1.0
          env:
            - name: FACETRY_TOKEN
              valueFrom:
                secretKeyRef:
                  name: facetry
                  key: token
          ports:
            - name: api
              containerPort: 7411
          # The port answers once the store is open, which takes longer for a large one.
          startupProbe:
            httpGet: { path: /readyz, port: api }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /readyz, port: api }
          livenessProbe:
            httpGet: { path: /readyz, port: api }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /var/lib/facetry }
            # A backup is copied here before it is sent.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
