# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The host agent. It joins the flows of its node's pods at the endpoints.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ina-agent
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ina-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ina-agent}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9623"
    spec:
      automountServiceAccountToken: false
      nodeSelector: {kubernetes.io/os: linux}
      # Ranks often run on tainted nodes, such as those with GPUs.
      tolerations:
        - {operator: Exists, effect: NoSchedule}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: inad
          image: ina
          command: [inad]
          ports:
            - {name: metrics, containerPort: 9623}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            # With these it sends a pod's joins from the pod's network namespace.
            capabilities: {drop: [ALL], add: [NET_ADMIN, SYS_ADMIN]}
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
          configMap: {name: ina-agent}
        - name: key
          secret: {secretName: ina-key, defaultMode: 256} # 0400
        - name: socket
          hostPath: {path: /run/ina, type: DirectoryOrCreate}
