# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: ina
resources:
  - namespace.yaml
  - agent.yaml
  - endpoints.yaml
# A changed config gets a new name, which restarts the pods that use it.
configMapGenerator:
  - name: ina-agent
    files: [inad.conf=agent.conf]
  - name: ina-endpoint
    files: [inad.conf=endpoint.conf]
images:
  - name: ina
    newName: registry.example/ina
    newTag: latest
