apiVersion: v2
name: aicr-bundle
version: 0.1.0
