# kubectl apply -f deploy/cronjob.yaml, after pushing the image of deploy/Dockerfile and naming it below.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ppiscale
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 200Gi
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
      backoffLimit: 2  # a retry resumes where the last attempt stopped
      template:
        spec:
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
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
              volumeMounts:
                - {name: data, mountPath: /var/lib/ppiscale}
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: ppiscale
