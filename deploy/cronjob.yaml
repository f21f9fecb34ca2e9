# kubectl apply -f deploy/cronjob.yaml, after pushing the image of deploy/Dockerfile and naming it below.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ppiscale
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 300Gi  # the switch to the entry-level archive holds the coordinates twice
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: ppiscale
spec:
  schedule: "30 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A retry resumes where the last attempt stopped. The pauses double from 10 s, and must add up to more
      # than the 300 s for which a killed pod's lease locks a store on S3.
      backoffLimit: 6
      template:
        metadata:
          labels: {app: ppiscale}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: nightly
              image: ppiscale
              imagePullPolicy: IfNotPresent
              command: [/opt/ppiscale/jobs/nightly.sh, --workers, "4"]
              envFrom:
                - secretRef:  # PPISCALE_STORE and AWS_* for a store on S3
                    name: ppiscale
                    optional: true
              resources:
                requests: {cpu: "4", memory: 8Gi}
                limits: {memory: 24Gi}
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: data, mountPath: /var/lib/ppiscale}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ppiscale
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ppiscale
spec:  # nothing outside the pod needs to reach it
  podSelector:
    matchLabels: {app: ppiscale}
  policyTypes: [Ingress]
