# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# An endpoint on each node that has the label, and a name for those that are ready.
apiVersion: v1
kind: Service
metadata:
  name: ina-endpoints
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: ina-endpoint}
  ports:
    - {name: fragments, port: 23000, protocol: UDP}
    - {name: joins, port: 23001, protocol: UDP}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ina-endpoint
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ina-endpoint}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ina-endpoint}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9623"
    spec:
      automountServiceAccountToken: false
      nodeSelector: {ina-endpoint: "true"}
      containers:
        - name: inad
          image: ina
          command: [inad]
          ports:
            - {name: fragments, containerPort: 23000, protocol: UDP}
            - {name: joins, containerPort: 23001, protocol: UDP}
            - {name: metrics, containerPort: 9623}
          resources:
            requests: {cpu: "4", memory: 768Mi}
          securityContext:
            # For socket buffers beyond net.core.rmem_max.
            capabilities: {drop: [ALL], add: [NET_ADMIN]}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          volumeMounts:
            - {name: config, mountPath: /etc/ina, readOnly: true}
            - {name: key, mountPath: /etc/ina-key, readOnly: true}
            - {name: socket, mountPath: /run/ina}
      volumes:
        - name: config
          configMap: {name: ina-endpoint}
        - name: key
          secret: {secretName: ina-key, defaultMode: 256} # 0400
        - name: socket
          emptyDir: {}
