# `wfxform serve` for the namespace `nextflow`. docs/guide/kubernetes.md says what to change.
apiVersion: v1
kind: ServiceAccount
metadata: {name: workflow-scheduler, namespace: nextflow}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wfxform-workflow-scheduler}
rules:
  # The pods of every namespace take room on the nodes.
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  # A volume may be within reach of only some nodes.
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: wfxform-workflow-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: wfxform-workflow-scheduler}
subjects: [{kind: ServiceAccount, name: workflow-scheduler, namespace: nextflow}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: workflow-scheduler, namespace: nextflow}
rules:
  - {apiGroups: [""], resources: [pods/binding, events], verbs: [create]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: workflow-scheduler, namespace: nextflow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: workflow-scheduler}
subjects: [{kind: ServiceAccount, name: workflow-scheduler, namespace: nextflow}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: workflow-scheduler, namespace: nextflow}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: workflow-scheduler, namespace: nextflow}
spec:
  selector: {app: workflow-scheduler}
  ports: [{name: http, port: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: workflow-scheduler, namespace: nextflow}
spec:
  # Two servers would each give away the same room.
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: workflow-scheduler}}
  template:
    metadata: {labels: {app: workflow-scheduler}}
    spec:
      serviceAccountName: workflow-scheduler
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: wfxform
          image: wfxform
          args:
            - serve
            - --host=0.0.0.0
            - --port=8080
            - --secret-file=/secret/path
            - --namespace=nextflow
            - --work-dir=/workspace
            - --dir=/state
          ports: [{name: http, containerPort: 8080}]
          # /health lies under the secret, which a manifest should not hold.
          livenessProbe: {tcpSocket: {port: http}, initialDelaySeconds: 30}
          resources: {requests: {cpu: 250m, memory: 512Mi}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: secret, mountPath: /secret, readOnly: true}
            - {name: work, mountPath: /workspace, readOnly: true}
            - {name: state, mountPath: /state}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: secret, secret: {secretName: workflow-scheduler}}
        - {name: work, persistentVolumeClaim: {claimName: nextflow-work, readOnly: true}}
        - {name: state, persistentVolumeClaim: {claimName: workflow-scheduler}}
        - {name: tmp, emptyDir: {}}
