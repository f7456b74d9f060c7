# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
apiVersion: v1
kind: Namespace
metadata:
  name: ina
  labels:
    pod-security.kubernetes.io/enforce: privileged
