# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# examples/train_digits.py on four nodes. All that ina asks of a pod is /run/ina.
apiVersion: v1
kind: Service
metadata:
  name: digits
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: digits}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: digits
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    metadata:
      labels: {app.kubernetes.io/name: digits}
    spec:
      subdomain: digits
      restartPolicy: Never
      automountServiceAccountToken: false
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: ina-endpoint, operator: DoesNotExist}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: digits}
      containers:
        - name: rank
          image: registry.example/ina-example:latest
          command: [python3, train_digits.py, --epochs, "2"]
          env:
            - name: RANK
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - {name: WORLD_SIZE, value: "4"}
            - {name: MASTER_ADDR, value: digits-0.digits}
            - {name: MASTER_PORT, value: "29500"}
            - {name: OMP_NUM_THREADS, value: "1"}
            - {name: INA_LOG, value: info}
          resources:
            requests: {cpu: "1", memory: 1Gi}
          securityContext:
            runAsUser: 1000
            runAsGroup: 1000
            capabilities: {drop: [ALL]}
            allowPrivilegeEscalation: false
          volumeMounts:
            - {name: ina, mountPath: /run/ina, readOnly: true}
      volumes:
        - name: ina
          hostPath: {path: /run/ina, type: DirectoryOrCreate}
